// Pure edit operations: each takes a path and returns a new one, leaving its argument unchanged.
// A key whose `aim` is null tracks the path's pivot. A `baked` key holds detail of an incoming move:
// it is hidden, and follows the edits of the visible keys on either side of it.

import { Vector3 } from "../vendor/three.min.mjs";
import { keyToPose, offsetPose } from "./interpolation.mjs";
import { getPosition, lookAt } from "./pose.mjs";

const MIN_BAKED_KEY_GAP = 1e-4; // Less than a frame of the longest path.

export function getVisibleKeys(path) {
  return path.keys.filter((key) => !key.baked);
}

/**
 * Change `oldPose` to `pose` at `key`, which need not be in the path yet. The change fades out
 * smoothly over the baked keys, and reaches zero at the adjacent visible keys.
 */
export function upsertPose(path, key, oldPose, pose) {
  const segments = findAdjacentSegments(path, key);
  const keys = path.keys.map((otherKey) => {
    const proximity = getProximity(otherKey, key, segments);
    if (!otherKey.baked || !proximity) return otherKey;
    const weight = proximity * proximity * (3 - 2 * proximity);
    const newPose = offsetPose(keyToPose(path, otherKey), oldPose, pose, weight);
    return applyPoseToKey(path, otherKey, newPose);
  });
  return upsertKey({ ...path, keys }, key, applyPoseToKey(path, key, pose));
}

/** Move `key` to the normalized time `at`, and stretch the baked keys on either side of it. */
export function retimeKey(path, key, at) {
  const segments = findAdjacentSegments(path, key);
  const newKey = { ...key, at };
  if (at <= segments.start || at >= segments.end) return insertKey(removeKey(path, key), newKey);
  const keys = path.keys.map((otherKey) => {
    const proximity = getProximity(otherKey, key, segments);
    if (!otherKey.baked || !proximity) return otherKey;
    return { ...otherKey, at: otherKey.at + proximity * (at - key.at) };
  });
  return upsertKey({ ...path, keys }, key, newKey);
}

/** Insert `key`, and remove the baked keys of the segment that it splits. */
export function insertKey(path, key) {
  return upsertKey(removeBakedKeys(path, key), null, key);
}

/** Remove `key` and the baked keys on either side of it. */
export function removeKey(path, key) {
  return { ...path, keys: removeBakedKeys(path, key).keys.filter((other) => other !== key) };
}

/** Set whether the camera stops at `key`. Baked keys would shorten the stop to a frame or two. */
export function setEase(path, key, ease) {
  return upsertKey(removeBakedKeys(path, key), key, { ...key, ease });
}

/** Rotate `key` to the pivot and make it track the pivot, or give it an independent aim. */
export function setPivotTracking(path, key, tracksPivot) {
  if (!tracksPivot) return upsertKey(path, key, { ...key, aim: path.pivot });
  const newKey = aimKeyAtPivot(path, path, key);
  const newPath = upsertKey(path, key, newKey);
  return upsertPose(newPath, newKey, keyToPose(path, key), keyToPose(path, newKey));
}

/**
 * Move the pivot. Camera positions are unchanged, and the keys that track the pivot rotate.
 * `lockFirstKey` prevents the first key from rotating, as a reference image's camera must not.
 */
export function movePivot(path, pivot, lockFirstKey) {
  const newPath = { ...path, pivot: pivot.toArray() };
  newPath.keys = path.keys.map((key) => (key.aim ? key : aimKeyAtPivot(path, newPath, key)));
  if (!lockFirstKey) return newPath;
  const [firstKey] = newPath.keys;
  return upsertPose(newPath, firstKey, keyToPose(newPath, firstKey), keyToPose(path, path.keys[0]));
}

/** Replace `oldKey`, if there is one, and any baked key at the same time, with `newKey`. */
function upsertKey(path, oldKey, newKey) {
  const isReplaced = (key) =>
    key === oldKey || (key.baked && Math.abs(key.at - newKey.at) < MIN_BAKED_KEY_GAP);
  const keys = [...path.keys.filter((key) => !isReplaced(key)), newKey];
  return { ...path, keys: keys.sort((a, b) => a.at - b.at) };
}

function removeBakedKeys(path, key) {
  const { start, end } = findAdjacentSegments(path, key);
  return { ...path, keys: path.keys.filter(({ at, baked }) => !baked || at < start || at > end) };
}

/** Return the times of the visible keys before and after `key`, or infinities if there are none. */
function findAdjacentSegments(path, key) {
  const times = getVisibleKeys(path).map(({ at }) => at);
  return {
    start: times.findLast((at) => at < key.at) ?? -Infinity,
    end: times.find((at) => at > key.at) ?? Infinity,
  };
}

/** Return 1 if `otherKey` is at `key`, falling linearly to 0 at the ends of the segments. */
function getProximity(otherKey, key, { start, end }) {
  const edge = otherKey.at < key.at ? start : end;
  return Math.max(0, 1 - (otherKey.at - key.at) / (edge - key.at));
}

/** Return `key` with `pose`. A key that tracks the pivot continues to while `pose` aims at it. */
function applyPoseToKey(path, key, pose) {
  const { aim, ...scalars } = pose;
  const tracksPivot = !key.aim && aim.distanceTo(new Vector3(...path.pivot)) < 1e-6 * pose.distance;
  return { ...key, ...scalars, aim: tracksPivot ? null : aim.toArray() };
}

function aimKeyAtPivot(oldPath, newPath, key) {
  const oldPose = keyToPose(oldPath, key);
  const newPose = lookAt(oldPose, getPosition(oldPose), new Vector3(...newPath.pivot));
  return applyPoseToKey(newPath, { ...key, aim: null }, newPose);
}
