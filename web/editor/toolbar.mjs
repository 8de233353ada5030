// The toolbar, and the status and format labels that overlay the viewport.

import { createButton, createElement, createRow } from "./dom.mjs";

const OVERVIEW_HINT =
  "Drag a camera or the pivot (Shift: height). View: drag to turn, right-drag to slide, scroll to zoom.";
const CAMERA_VIEW_HINT =
  "Drag to orbit, right-drag to pan and tilt, Shift-drag to truck, scroll to dolly. This sets a key.";

export class EditorToolbar {
  statusLabel = createElement("div", { className: "status" });
  formatLabel = createElement("span", { className: "format" });

  constructor(editor) {
    const { state, root } = editor;
    this.state = state;
    this.cameraViewButton = createButton("Look through", "Toggle the camera view (C)", () =>
      state.toggleCameraView(),
    );
    this.undoButton = createButton("Undo", "Ctrl+Z", () => state.undoEdit());
    this.redoButton = createButton("Redo", "Ctrl+Shift+Z", () => state.redoEdit());
    this.resetButton = createButton(
      "Reset",
      "Discard the edits and follow the incoming cameras again",
      () => state.resetPath(),
    );
    this.loadButton = createButton(
      "Load inputs",
      "Run the graph up to this node, to load its photo and cameras",
      () => state.nodeAdapter.queueNode(),
    );
    this.element = createRow(
      this.cameraViewButton,
      createButton("Frame all", "Bring the whole path into view (F)", () => editor.frameAll()),
      this.undoButton,
      this.redoButton,
      this.resetButton,
      createElement("span", { className: "spacer" }),
      this.loadButton,
      createButton("Full screen", "Esc exits full screen", () => toggleFullscreen(root)),
    );
  }

  update() {
    const { state } = this;
    const { width, height, fps } = state.format;
    this.formatLabel.textContent = `${width}×${height}, ${Number(fps.toFixed(2))} fps`;
    this.formatLabel.hidden = state.isSceneStale;
    this.cameraViewButton.ariaPressed = state.isCameraView;
    this.undoButton.disabled = !state.undoStack.length;
    this.redoButton.disabled = !state.redoStack.length;
    this.resetButton.disabled = state.isBlank;
    this.loadButton.disabled = !state.nodeAdapter.hasLinkedInputs();
    this.loadButton.classList.toggle("highlighted", state.isSceneStale);
    const warning = getWarning(state);
    const hint = state.isCameraView ? CAMERA_VIEW_HINT : OVERVIEW_HINT;
    this.statusLabel.textContent = warning || hint;
    this.statusLabel.classList.toggle("warning", Boolean(warning));
  }
}

function toggleFullscreen(element) {
  return document.fullscreenElement ? document.exitFullscreen() : element.requestFullscreen();
}

/** Return the warning with the highest priority, or "" if there is none. */
function getWarning(state) {
  if (state.parseError) return state.parseError;
  if (state.notice) return state.notice;
  if (state.runStatus.isPending) return "Loading the inputs…";
  if (state.runStatus.errorMessage) return `The inputs failed: ${state.runStatus.errorMessage}`;
  if (state.isSceneStale) return "Press Load inputs to see this node's photo and cameras.";
  if (state.isBlank && !state.sceneData.exact) {
    return "These keys only approximate the incoming cameras, and the first edit replaces them.";
  }
  return "";
}
