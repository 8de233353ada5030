// A pose is a camera in spherical coordinates around its aim point, in a z-up world:
// { aim: Vector3, azimuth, elevation, distance, roll, focal_length }. Angles are in degrees.

import { Matrix4, Quaternion, Vector3 } from "../vendor/three.min.mjs";
import { RADIANS_PER_DEGREE } from "./math.mjs";

export const SENSOR_WIDTH_MM = 36;

export function getForward(pose) {
  const azimuth = pose.azimuth * RADIANS_PER_DEGREE;
  const elevation = pose.elevation * RADIANS_PER_DEGREE;
  return new Vector3(
    -Math.cos(elevation) * Math.sin(azimuth),
    Math.cos(elevation) * Math.cos(azimuth),
    -Math.sin(elevation),
  );
}

export function getPosition(pose) {
  return pose.aim.clone().addScaledVector(getForward(pose), -pose.distance);
}

function getAxes(pose) {
  const azimuth = pose.azimuth * RADIANS_PER_DEGREE;
  const forward = getForward(pose);
  const right = new Vector3(Math.cos(azimuth), Math.sin(azimuth), 0);
  right.applyAxisAngle(forward, pose.roll * RADIANS_PER_DEGREE);
  return { right, down: forward.clone().cross(right), forward };
}

/**
 * Return the camera-to-world matrix in OpenCV axes: x right, y down, z forward.
 * `framing` is a path's rotation of the camera away from its aim, as a quaternion xyzw.
 */
export function getCameraToWorld(pose, framing = [0, 0, 0, 1]) {
  const { right, down, forward } = getAxes(pose);
  return new Matrix4()
    .makeBasis(right, down, forward)
    .multiply(new Matrix4().makeRotationFromQuaternion(new Quaternion(...framing).normalize()))
    .setPosition(getPosition(pose));
}

/** Return the image's rectangle { left, top, width, height } on the plane z = 1, with y down. */
export function getImageBounds(pose, { shift, squeeze }, { width, height }) {
  const longSide = Math.max(width, height);
  const fx = (pose.focal_length / SENSOR_WIDTH_MM) * longSide;
  const cx = width / 2 + shift[0] * longSide;
  const cy = height / 2 + shift[1] * longSide;
  return intrinsicsToImageBounds([fx, fx * squeeze, cx, cy], [width, height]);
}

export function intrinsicsToImageBounds([fx, fy, cx, cy], [width, height]) {
  return { left: -cx / fx, top: -cy / fy, width: width / fx, height: height / fy };
}

/** Return the matrix from (u z, v z, z) to world space. u and v span [0, 1]; z = 1 is `depth`. */
export function getFrustumMatrix(cameraToWorld, { left, top, width, height }, depth) {
  const imageToCamera = new Matrix4(width, 0, left, 0, 0, height, top, 0, 0, 0, 1, 0, 0, 0, 0, 1);
  return cameraToWorld.clone().multiply(imageToCamera).scale(new Vector3().setScalar(depth));
}

/** Return the pose at `position` that looks at `aim`, with angles unwrapped to those of `pose`. */
export function lookAt(pose, position, aim) {
  const direction = aim.clone().sub(position);
  const isPastPole = Math.cos(pose.elevation * RADIANS_PER_DEGREE) < -1e-9;
  const sign = isPastPole ? -1 : 1;
  const horizontalLength = Math.hypot(direction.x, direction.y);
  const isVertical = horizontalLength < 1e-9 * direction.length();
  const azimuth = Math.atan2(-sign * direction.x, sign * direction.y) / RADIANS_PER_DEGREE;
  const elevation = Math.atan2(-direction.z, sign * horizontalLength) / RADIANS_PER_DEGREE;
  return {
    ...pose,
    aim,
    azimuth: isVertical ? pose.azimuth : unwrapAngle(azimuth, pose.azimuth),
    elevation: unwrapAngle(elevation, pose.elevation),
    distance: direction.length(),
  };
}

/** Add the multiple of 360 that brings `degrees` closest to `referenceDegrees`. */
function unwrapAngle(degrees, referenceDegrees) {
  return degrees + 360 * Math.round((referenceDegrees - degrees) / 360);
}

/** Rotate the camera about its aim. */
export function orbitPose(pose, azimuthDelta, elevationDelta) {
  return {
    ...pose,
    azimuth: pose.azimuth + azimuthDelta,
    elevation: pose.elevation + elevationDelta,
  };
}

/** Rotate the camera about its own position. */
export function panPose(pose, azimuthDelta, elevationDelta) {
  const rotated = orbitPose(pose, azimuthDelta, elevationDelta);
  return { ...rotated, aim: getPosition(pose).addScaledVector(getForward(rotated), pose.distance) };
}

/** Move the camera and its aim parallel to the image plane. */
export function translatePose(pose, rightOffset, downOffset) {
  const { right, down } = getAxes(pose);
  const aim = pose.aim
    .clone()
    .addScaledVector(right, rightOffset)
    .addScaledVector(down, downOffset);
  return { ...pose, aim };
}
