// Monotone cubic Hermite (PCHIP) interpolation of a path's keyframes. It must match
// camera/trajectory/channels.py, which computes the output; tests/browser compares the two.

import { Vector3 } from "../vendor/three.min.mjs";
import { clamp } from "./math.mjs";
import { getForward, getPosition } from "./pose.mjs";

// Each pose is interpolated as an array of channels: position (3), aim (3), then SCALAR_FIELDS.
const SCALAR_FIELDS = ["azimuth", "elevation", "distance", "roll", "focal_length"];
const RATIO_FIELDS = ["distance", "focal_length"];
const POSITION_OFFSET = 0;
const AIM_OFFSET = 3;
const SCALAR_OFFSET = 6;

export function keyToPose(path, key) {
  const scalars = Object.fromEntries(SCALAR_FIELDS.map((name) => [name, key[name]]));
  return { ...scalars, aim: new Vector3(...(key.aim ?? path.pivot)) };
}

/** Return the pose at each of `frameCount` evenly spaced frames. */
export function interpolatePoses(path, frameCount) {
  const { keys } = path;
  const keyPoses = keys.map((key) => keyToPose(path, key));
  if (keys.length === 1) return Array(frameCount).fill(keyPoses[0]);
  const keyChannels = keyPoses.map(poseToChannels);
  const slopes = keys.map((_, keyIndex) => computeSlopes(keyIndex, keys, keyChannels));
  let segment = 0;
  return Array.from({ length: frameCount }, (_, frame) => {
    const time = clamp(frame / Math.max(frameCount - 1, 1), keys[0].at, keys.at(-1).at);
    while (segment < keys.length - 2 && keys[segment + 1].at <= time) segment++;
    const duration = keys[segment + 1].at - keys[segment].at;
    const t = (time - keys[segment].at) / duration;
    const start = keyChannels[segment];
    const end = keyChannels[segment + 1];
    const channels = start.map((_, channel) => {
      const startTangent = slopes[segment][channel] * duration;
      const endTangent = slopes[segment + 1][channel] * duration;
      return evaluateHermite(t, start[channel], end[channel], startTangent, endTangent);
    });
    return channelsToPose(channels, computeOrbitWeight(start, end));
  });
}

/** Apply the fraction `weight` of the change from `oldPose` to `newPose` to another `pose`. */
export function offsetPose(pose, oldPose, newPose, weight) {
  const [start, end] = [oldPose, newPose].map(poseToChannels);
  const channels = poseToChannels(pose).map((value, channel) =>
    RATIO_FIELDS.includes(SCALAR_FIELDS[channel - SCALAR_OFFSET])
      ? value * (end[channel] / start[channel]) ** weight
      : value + (end[channel] - start[channel]) * weight,
  );
  const isAimFixed = oldPose.aim.equals(newPose.aim);
  return channelsToPose(channels, isAimFixed ? 1 : computeOrbitWeight(start, end));
}

function evaluateHermite(t, start, end, startTangent, endTangent) {
  const tangentTerm = t * (1 - t) * ((1 - t) * startTangent - t * endTangent);
  return start + (end - start) * t * t * (3 - 2 * t) + tangentTerm;
}

/** Compute each channel's Fritsch-Butland slope at a key. These slopes prevent overshoot. */
function computeSlopes(keyIndex, keys, keyChannels) {
  const getDuration = (segment) => keys[segment + 1].at - keys[segment].at;
  return keyChannels[keyIndex].map((_, channel) => {
    const getSecant = (segment) =>
      (keyChannels[segment + 1][channel] - keyChannels[segment][channel]) / getDuration(segment);
    if (keys[keyIndex].ease) return 0;
    if (keyIndex === 0 || keyIndex === keys.length - 1) return getSecant(Math.max(keyIndex - 1, 0));
    const leftSecant = getSecant(keyIndex - 1);
    const rightSecant = getSecant(keyIndex);
    if (Math.sign(leftSecant) * Math.sign(rightSecant) <= 0) return 0;
    const leftWeight = 2 * getDuration(keyIndex) + getDuration(keyIndex - 1);
    const rightWeight = getDuration(keyIndex) + 2 * getDuration(keyIndex - 1);
    return (leftWeight + rightWeight) / (leftWeight / leftSecant + rightWeight / rightSecant);
  });
}

/** Return 1 if a segment moves only the position (an orbit), and 0 if only the aim (a pan). */
function computeOrbitWeight(start, end) {
  const getSquaredDistance = (offset) =>
    new Vector3().fromArray(start, offset).distanceToSquared(new Vector3().fromArray(end, offset));
  const positionChange = getSquaredDistance(POSITION_OFFSET);
  return positionChange / (positionChange + getSquaredDistance(AIM_OFFSET)) || 0;
}

function poseToChannels(pose) {
  return [...getPosition(pose), ...pose.aim, ...SCALAR_FIELDS.map((name) => pose[name])];
}

/** Blend the aim that the position channels imply with the aim channels, by `orbitWeight`. */
function channelsToPose(channels, orbitWeight) {
  const scalars = Object.fromEntries(
    SCALAR_FIELDS.map((name, index) => [name, channels[SCALAR_OFFSET + index]]),
  );
  const position = new Vector3().fromArray(channels, POSITION_OFFSET);
  const impliedAim = position.addScaledVector(getForward(scalars), scalars.distance);
  const aim = impliedAim.lerp(new Vector3().fromArray(channels, AIM_OFFSET), orbitWeight);
  return { ...scalars, aim };
}
