// The three.js scene: a ground grid, the reference image or a placeholder cube, and path overlays.

import * as three from "../vendor/three.min.mjs";
import { keyToPose } from "./interpolation.mjs";
import {
  getCameraToWorld,
  getFrustumMatrix,
  getImageBounds,
  getPosition,
  intrinsicsToImageBounds,
} from "./pose.mjs";

// Colors and proportions match the Preview Cameras node. Lengths are in subject distances.
const PATH_START_COLOR = new three.Color("#60c8ff");
const PATH_END_COLOR = new three.Color("#ff80be");
const CURRENT_CAMERA_COLOR = new three.Color("#ffd65a");
const CUBE_COLORS = ["#e8a854", "#689ce8", "#78be82", "#e26860", "#dee0e6", "#6e7078"];
const CUBE_SIZE = 0.2;
const GRID_HALF_EXTENT = 4;
const GRID_CELL_SIZE = 0.25;
const MAX_FRAME_DOTS = 24;

// Vertices in the input coordinates of `getFrustumMatrix`. *_SEGMENTS hold pairs of endpoints.
const IMAGE_CORNERS = [
  [0, 0, 1],
  [1, 0, 1],
  [1, 1, 1],
  [0, 1, 1],
];
const UP_INDICATOR_SEGMENTS = [
  [0.3, 0, 1],
  [0.5, -0.25, 1],
  [0.5, -0.25, 1],
  [0.7, 0, 1],
];
const FRUSTUM_SEGMENTS = [
  ...IMAGE_CORNERS.flatMap((corner, i) => [[0, 0, 0], corner, corner, IMAGE_CORNERS[(i + 1) % 4]]),
  ...UP_INDICATOR_SEGMENTS,
];

export class EditorScene {
  root = new three.Scene();
  overlays = new three.Group(); // Hidden in the camera view.
  subjectDistance = 1; // As of the last `positionGround` call.
  referenceImage = null;
  #ground = new three.Group().add(createGrid(GRID_CELL_SIZE, 0x33363f), createGrid(1, 0x565b68));
  #cube = new three.Mesh(
    new three.BoxGeometry(CUBE_SIZE, CUBE_SIZE, CUBE_SIZE),
    CUBE_COLORS.map((color) => new three.MeshBasicMaterial({ color })),
  );
  #pathLine = new three.Line2(
    undefined,
    new three.LineMaterial({ linewidth: 3, vertexColors: true }),
  );
  #frameDots = new three.Points(
    undefined,
    new three.PointsMaterial({ size: 4, sizeAttenuation: false }),
  );
  #keyFrustums = createLineSegments(0x9aa3b5);
  #currentFrustum = createLineSegments(CURRENT_CAMERA_COLOR);
  #cachedPoses = null; // The poses from which the path geometry was built.

  constructor(state) {
    this.state = state;
    this.#currentFrustum.renderOrder = 1;
    this.#frameDots.renderOrder = 1;
    this.overlays.add(this.#pathLine, this.#frameDots, this.#keyFrustums, this.#currentFrustum);
    this.root.add(this.#ground, this.#cube, this.overlays);
  }

  setReferenceImage(object) {
    if (this.referenceImage) disposeObject(this.referenceImage.removeFromParent());
    this.referenceImage = object;
    this.#cube.visible = !object;
    if (!object) return;
    object.matrixAutoUpdate = false;
    this.root.add(object);
  }

  /** Position the ground and the cube at the subject. Edits leave them fixed, for reference. */
  positionGround() {
    const { aim, distance } = this.state.poses[0];
    this.subjectDistance = distance;
    const minZ = Math.min(
      ...this.getImageCorners().map((corner) => corner.z),
      aim.z - (CUBE_SIZE / 2) * distance,
    );
    this.#cube.position.copy(aim);
    this.#ground.position.set(aim.x, aim.y, Math.max(minZ, aim.z - distance));
    for (const object of [this.#cube, this.#ground]) object.scale.setScalar(distance);
    this.#cachedPoses = null;
  }

  /** Return the reference image's corners in world space, or [] if there is no image. */
  getImageCorners() {
    return this.referenceImage ? transformPoints(IMAGE_CORNERS, this.#getImageMatrix()) : [];
  }

  update() {
    const { path, keys, currentPose, poses } = this.state;
    if (this.#cachedPoses !== poses) {
      this.#cachedPoses = poses;
      this.#updatePathLine(poses.map(getPosition));
      const keySegments = keys.flatMap((key) => this.#getCameraSegments(keyToPose(path, key)));
      setVertices(this.#keyFrustums, keySegments);
      this.referenceImage?.matrix.copy(this.#getImageMatrix());
    }
    const aimSegment = [getPosition(currentPose), currentPose.aim];
    setVertices(this.#currentFrustum, [...this.#getCameraSegments(currentPose), ...aimSegment]);
  }

  dispose() {
    this.root.traverse(disposeObject);
  }

  #updatePathLine(positions) {
    const colors = positions.flatMap((_, frame) =>
      new three.Color()
        .lerpColors(PATH_START_COLOR, PATH_END_COLOR, frame / positions.length)
        .toArray(),
    );
    this.#pathLine.visible = positions.length > 1;
    this.#pathLine.geometry.dispose();
    this.#pathLine.geometry = new three.LineGeometry().setFromPoints(positions).setColors(colors);
    // The dots are evenly spaced in time, so their spacing shows the camera's speed.
    const stride = Math.ceil(positions.length / MAX_FRAME_DOTS);
    const dotPositions = positions.filter((_, frame) => frame % stride === 0);
    setVertices(this.#frameDots, dotPositions);
  }

  /** Return the line segments of a camera's frustum and of a vertical line to the ground. */
  #getCameraSegments(pose) {
    const bounds = getImageBounds(pose, this.state.path, this.state.format);
    const depth = (0.17 * this.subjectDistance) / Math.hypot(1, bounds.width, bounds.height);
    const cameraToWorld = getCameraToWorld(pose, this.state.path.framing);
    const frustumMatrix = getFrustumMatrix(cameraToWorld, bounds, depth);
    const position = getPosition(pose);
    const groundPoint = position.clone().setZ(this.#ground.position.z);
    return [...transformPoints(FRUSTUM_SEGMENTS, frustumMatrix), position, groundPoint];
  }

  /** Return the image's frustum matrix. An unposed image uses frame 0's camera, as in Shot. */
  #getImageMatrix() {
    const { path, format, poses, sceneData } = this.state;
    const firstPose = poses[0];
    const camera = sceneData.plate?.camera;
    if (!camera) {
      const bounds = getImageBounds(firstPose, path, format);
      const cameraToWorld = getCameraToWorld(firstPose, path.framing);
      return getFrustumMatrix(cameraToWorld, bounds, firstPose.distance);
    }
    const worldToEditor = new three.Matrix4().makeRotationFromQuaternion(
      new three.Quaternion(...path.world).invert(),
    );
    return getFrustumMatrix(
      worldToEditor.multiply(new three.Matrix4(...camera.c2w)),
      intrinsicsToImageBounds(camera.intrinsics, sceneData.plate.size),
      camera.distance ?? firstPose.distance,
    );
  }
}

function createLineSegments(color, geometry) {
  return new three.LineSegments(geometry, new three.LineBasicMaterial({ color }));
}

/** Create a grid from short segments: software WebGL drops lines that pass behind the camera. */
function createGrid(spacing, color) {
  const coordinates = [];
  for (let offset = -GRID_HALF_EXTENT; offset <= GRID_HALF_EXTENT; offset += spacing) {
    if (spacing < 1 && Number.isInteger(offset)) continue; // The major grid draws these lines.
    for (let start = -GRID_HALF_EXTENT; start < GRID_HALF_EXTENT; start += GRID_CELL_SIZE) {
      const end = start + GRID_CELL_SIZE;
      coordinates.push(offset, start, 0, offset, end, 0);
      coordinates.push(start, offset, 0, end, offset, 0);
    }
  }
  const positions = new three.BufferAttribute(new Float32Array(coordinates), 3);
  return createLineSegments(color, new three.BufferGeometry().setAttribute("position", positions));
}

function transformPoints(points, matrix) {
  return points.map((point) => new three.Vector3(...point).applyMatrix4(matrix));
}

function setVertices(object, vertices) {
  object.geometry.dispose();
  object.geometry = new three.BufferGeometry().setFromPoints(vertices);
}

function disposeObject(object) {
  object.geometry?.dispose();
  for (const material of [object.material ?? []].flat()) {
    material.map?.dispose();
    material.dispose();
  }
}
