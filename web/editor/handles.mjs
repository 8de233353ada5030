// Drag handles in the overview: the keys, the camera at the playhead, its aim and the pivot. They
// are DOM elements, which stay sharp and easy to click. The selected one has a translation gizmo.

import * as three from "../vendor/three.min.mjs";
import { createElement, getNormalizedPointer, resizeChildren, trackDrag } from "./dom.mjs";
import { keyToPose } from "./interpolation.mjs";
import { getForward, getPosition } from "./pose.mjs";

const UP = new three.Vector3(0, 0, 1);
const MIN_GRAZING_SINE = 0.15; // At a shallower view of the ground, drags use the view plane.
const LABEL_SIZE_PIXELS = { width: 30, height: 16 };

export class DragHandles {
  element = createElement("div", { className: "handles" });
  #keyContainer = createElement("div");
  #gizmoTarget = new three.Object3D();

  constructor(state, viewport) {
    this.state = state;
    this.viewport = viewport;
    this.pivotHandle = this.#createHandle("pivot", "The pivot, which keys aim at", () =>
      state.update({ selection: "pivot" }),
    );
    this.aimHandle = this.#createHandle("aim", "What this key aims at", () =>
      state.update({ selection: "aim" }),
    );
    this.cameraHandle = this.#createHandle(
      "camera",
      "The camera at the playhead. Dragging it adds a key",
      () => state.update({ selection: "camera", isPlaying: false }),
    );
    this.element.append(this.cameraHandle, this.#keyContainer, this.pivotHandle, this.aimHandle);

    this.gizmo = new three.TransformControls(viewport.overviewCamera, viewport.canvas);
    Object.assign(this.gizmo, { size: 0.85, showXY: false, showYZ: false, showXZ: false });
    this.gizmo.addEventListener("objectChange", () =>
      state.moveSelection(this.#gizmoTarget.position.clone()),
    );
    this.gizmo.addEventListener("mouseUp", () => state.commitEdit());
    this.gizmo.addEventListener("axis-changed", () => state.notifyListeners());
    viewport.scene.overlays.add(this.#gizmoTarget, this.gizmo.getHelper());
  }

  /** Move the gizmo to the selection. Call this before the viewport renders. */
  updateGizmo() {
    const { isCameraView, isPlaying, selectedPoint } = this.state;
    this.gizmo.enabled = !isCameraView && !isPlaying;
    if (this.gizmo.enabled) this.gizmo.attach(this.#gizmoTarget);
    else this.gizmo.detach();
    this.#gizmoTarget.position.copy(selectedPoint);
  }

  /** Position the handles. Call this after the viewport renders, which updates its camera. */
  update() {
    const { path, currentKey, currentPose, selection, isCameraView } = this.state;
    this.element.hidden = isCameraView;
    this.#updateKeyHandles();
    const cameraPoint = currentKey ? null : getPosition(currentPose);
    const aimPoint = currentKey?.aim ? currentPose.aim : null;
    this.#positionHandle(this.cameraHandle, cameraPoint, selection === "camera");
    this.#positionHandle(this.aimHandle, aimPoint, selection === "aim");
    this.#positionHandle(this.pivotHandle, new three.Vector3(...path.pivot), selection === "pivot");
  }

  dispose() {
    this.gizmo.dispose();
  }

  #updateKeyHandles() {
    const { state } = this;
    const { path, keys, currentKey, selection } = state;
    const handles = resizeChildren(this.#keyContainer, keys.length, (index) =>
      this.#createHandle("key", "A key", () => this.#selectKey(index)),
    );
    keys.forEach((key, index) => {
      const handle = handles[index];
      const isCurrent = key === currentKey;
      handle.dataset.label = state.keyToFrame(key);
      handle.classList.toggle("current", isCurrent);
      const position = getPosition(keyToPose(path, key));
      this.#positionHandle(handle, position, isCurrent && selection === "camera");
    });
    this.#removeOverlappingLabels(handles, handles[keys.indexOf(currentKey)]);
  }

  /** Remove each label that overlaps an earlier one. The label of `currentHandle` always stays. */
  #removeOverlappingLabels(handles, currentHandle) {
    const { width, height } = this.viewport.size;
    const getGap = (a, b, side) => Math.abs(parseFloat(a.style[side]) - parseFloat(b.style[side]));
    const overlaps = (a, b) =>
      (getGap(a, b, "left") * width) / 100 < LABEL_SIZE_PIXELS.width &&
      (getGap(a, b, "top") * height) / 100 < LABEL_SIZE_PIXELS.height;
    const labeled = currentHandle ? [currentHandle] : [];
    for (const handle of handles.filter((item) => item !== currentHandle && !item.hidden)) {
      if (labeled.some((other) => overlaps(handle, other))) handle.dataset.label = "";
      else labeled.push(handle);
    }
  }

  #selectKey(index) {
    this.state.selection = "camera";
    this.state.selectKey(this.state.keys[index]);
  }

  #createHandle(className, title, onSelect) {
    return createElement("div", {
      className: `handle ${className}`,
      title: `${title}. Shift-drag for height.`,
      onpointerdown: (event) => {
        if (event.button !== 0) return;
        onSelect();
        this.#startDrag(event);
      },
    });
  }

  /** Project `point` to the screen. Hide `handle` if `point` is null or outside the frustum. */
  #positionHandle(handle, point, isSelected) {
    const ndc = point?.clone().project(this.viewport.overviewCamera);
    handle.hidden = !ndc || Math.max(...ndc.toArray().map(Math.abs)) > 1;
    handle.classList.toggle("selected", isSelected);
    if (!ndc) return;
    handle.style.left = `${50 + 50 * ndc.x}%`;
    handle.style.top = `${50 - 50 * ndc.y}%`;
  }

  /** Drag the selection parallel to the ground, or vertically while Shift is held. */
  #startDrag(downEvent) {
    const { state } = this;
    let previousEvent = downEvent;
    const handleMove = (event) => {
      const { selectedPoint } = state;
      const viewDirection = getForward(this.viewport.overviewPose);
      const usesViewPlane = event.shiftKey || Math.abs(viewDirection.z) < MIN_GRAZING_SINE;
      const normal = usesViewPlane ? viewDirection : UP;
      const plane = new three.Plane().setFromNormalAndCoplanarPoint(normal, selectedPoint);
      const start = this.#intersectPointerRay(previousEvent, plane);
      const end = this.#intersectPointerRay(event, plane);
      if (!start || !end) return;
      previousEvent = event;
      const offset = end.sub(start);
      if (event.shiftKey) offset.projectOnVector(UP);
      state.moveSelection(selectedPoint.clone().add(offset));
    };
    trackDrag(this.viewport.element, downEvent, handleMove, () => state.commitEdit());
  }

  /** Return the point of `plane` under the pointer, or null near the horizon, where it diverges. */
  #intersectPointerRay(event, plane) {
    const { x, y } = getNormalizedPointer(this.viewport.canvas, event);
    const raycaster = new three.Raycaster();
    raycaster.setFromCamera(new three.Vector2(2 * x - 1, 1 - 2 * y), this.viewport.overviewCamera);
    const grazingSine = Math.abs(raycaster.ray.direction.dot(plane.normal));
    if (grazingSine <= MIN_GRAZING_SINE / 3) return null;
    return raycaster.ray.intersectPlane(plane, new three.Vector3());
  }
}
