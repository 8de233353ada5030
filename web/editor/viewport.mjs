// Renders the scene from the overview camera and from the path's camera. One fills the main view
// and the other an inset.

import * as three from "../vendor/three.min.mjs";
import { createButton, createElement } from "./dom.mjs";
import { clamp } from "./math.mjs";
import { SENSOR_WIDTH_MM, getCameraToWorld, getImageBounds, getPosition } from "./pose.mjs";

const OVERVIEW_LENS = { shift: [0, 0], squeeze: 1 };
const OPENCV_TO_OPENGL = new three.Vector3(1, -1, -1);
const BACKGROUND_COLOR = 0x1e2026;
const LETTERBOX_COLOR = 0x101114;
const INSET_WIDTH_FRACTION = 0.26;
const INSET_HEIGHT_FRACTION = 0.4;
const INSET_MARGIN_PIXELS = 8;

export class EditorViewport {
  overviewCamera = new three.PerspectiveCamera();
  overviewPose = {
    aim: new three.Vector3(),
    azimuth: -40,
    elevation: 28,
    distance: 10,
    roll: 0,
    focal_length: 35,
  };
  #pathCamera = new three.PerspectiveCamera();
  #renderer = new three.WebGLRenderer({ antialias: true });

  constructor(state, scene) {
    this.state = state;
    this.scene = scene;
    this.canvas = this.#renderer.domElement;
    this.insetButton = createButton("", "Swap the two views (C)", () => state.toggleCameraView());
    this.insetButton.className = "inset";
    this.element = createElement("div", { className: "viewport" }, this.canvas, this.insetButton);
  }

  get size() {
    return { width: this.element.clientWidth || 1, height: this.element.clientHeight || 1 };
  }

  /** The scale at which ComfyUI's graph displays the node. */
  get #graphZoom() {
    return this.element.getBoundingClientRect().width / this.size.width;
  }

  /** Move the overview camera so that the entire path is visible. */
  frameAll() {
    const { poses, path } = this.state;
    const points = [
      ...poses.flatMap((pose) => [getPosition(pose), pose.aim]),
      new three.Vector3(...path.pivot),
      ...this.scene.getImageCorners(),
    ];
    const minCorner = points.reduce((corner, point) => corner.min(point), points[0].clone());
    const maxCorner = points.reduce((corner, point) => corner.max(point), points[0].clone());
    const centerPose = { ...this.overviewPose, aim: minCorner.lerp(maxCorner, 0.5), distance: 0 };
    const worldToCamera = getCameraToWorld(centerPose).invert();
    const bounds = getImageBounds(centerPose, OVERVIEW_LENS, this.size);
    const requiredDistances = points.map((point) => {
      const { x, y, z } = point.clone().applyMatrix4(worldToCamera);
      return 2.9 * Math.max(Math.abs(x) / bounds.width, Math.abs(y) / bounds.height) - z;
    });
    const distance = Math.max(...requiredDistances, 1.5 * this.scene.subjectDistance);
    this.overviewPose = { ...centerPose, distance };
  }

  /** Return the focal length of `pose` in the main view, in screen pixels. */
  getPixelsPerRadian(pose) {
    const { width, height } = this.#getMainRect();
    return (pose.focal_length / SENSOR_WIDTH_MM) * Math.max(width, height) * this.#graphZoom;
  }

  render() {
    const { currentPose, path, format, isCameraView } = this.state;
    const pixelRatio = this.#resizeDrawingBuffer();
    const mainRect = this.#getMainRect();
    const insetRect = this.#getInsetRect();
    Object.assign(this.insetButton.style, {
      width: `${insetRect.width}px`,
      height: `${insetRect.height}px`,
      left: `${insetRect.x}px`,
      bottom: `${insetRect.y}px`,
    });
    this.element.dataset.hasImage = Boolean(this.scene.referenceImage);

    const overviewBounds = getImageBounds(this.overviewPose, OVERVIEW_LENS, this.size);
    configureCamera(this.overviewCamera, this.overviewPose, overviewBounds);
    const imageBounds = getImageBounds(currentPose, path, format);
    configureCamera(this.#pathCamera, currentPose, imageBounds, path.framing);
    this.#renderer.setScissorTest(false);
    this.#renderer.setClearColor(LETTERBOX_COLOR);
    this.#renderer.clear();
    this.#renderView(isCameraView ? this.#pathCamera : this.overviewCamera, mainRect, pixelRatio);
    this.#renderView(isCameraView ? this.overviewCamera : this.#pathCamera, insetRect, pixelRatio);
  }

  dispose() {
    this.#renderer.dispose();
    this.#renderer.forceContextLoss(); // Browsers limit the number of WebGL contexts per page.
  }

  /** Match the drawing buffer to the displayed size, and return its pixel ratio. */
  #resizeDrawingBuffer() {
    const { width, height } = this.size;
    const pixelRatio = clamp(Math.round(this.#graphZoom * devicePixelRatio * 4) / 4, 1, 2);
    if (
      this.canvas.width !== Math.floor(width * pixelRatio) ||
      this.canvas.height !== Math.floor(height * pixelRatio)
    ) {
      this.#renderer.setDrawingBufferSize(width, height, pixelRatio);
    }
    return pixelRatio;
  }

  #getMainRect() {
    const { state, size } = this;
    const { width, height } = scaleToFit(state.isCameraView ? state.format : size, size);
    return { x: (size.width - width) / 2, y: (size.height - height) / 2, width, height };
  }

  #getInsetRect() {
    const { state, size } = this;
    const insetSize = scaleToFit(state.isCameraView ? size : state.format, {
      width: size.width * INSET_WIDTH_FRACTION,
      height: size.height * INSET_HEIGHT_FRACTION,
    });
    return { x: INSET_MARGIN_PIXELS, y: INSET_MARGIN_PIXELS, ...insetSize };
  }

  #renderView(camera, { x, y, width, height }, pixelRatio) {
    const { root, overlays, referenceImage } = this.scene;
    const isOverview = camera === this.overviewCamera;
    overlays.visible = isOverview;
    if (referenceImage?.isPoints) {
      const pointSpacing = width / referenceImage.userData.width;
      const pointSize = isOverview ? 1.5 : 1.6 * pointSpacing;
      referenceImage.material.size = Math.max(pointSize, 1 / pixelRatio);
    }
    this.#renderer.setViewport(x, y, width, height);
    this.#renderer.setScissor(x, y, width, height);
    this.#renderer.setScissorTest(true);
    this.#renderer.setClearColor(BACKGROUND_COLOR);
    this.#renderer.render(root, camera);
  }
}

/** Return the largest size within `maxSize` that has the aspect ratio of `size`. */
function scaleToFit(size, maxSize) {
  const scale = Math.min(maxSize.width / size.width, maxSize.height / size.height);
  return { width: Math.round(size.width * scale), height: Math.round(size.height * scale) };
}

/** Set a three.js camera's transform from `pose`, and its projection from the image bounds. */
function configureCamera(camera, pose, { left, top, width, height }, framing) {
  const near = pose.distance / 200;
  const far = pose.distance * 2000;
  getCameraToWorld(pose, framing)
    .scale(OPENCV_TO_OPENGL)
    .decompose(camera.position, camera.quaternion, camera.scale);
  camera.updateMatrixWorld();
  camera.projectionMatrix.makePerspective(
    left * near,
    (left + width) * near,
    -top * near,
    -(top + height) * near,
    near,
    far,
  );
  camera.projectionMatrixInverse.copy(camera.projectionMatrix).invert();
}
