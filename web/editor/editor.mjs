// Assembles the editor. It renders at most once per animation frame, and only after a state change.

import { createElement } from "./dom.mjs";
import { DragHandles } from "./handles.mjs";
import { PoseInspector } from "./inspector.mjs";
import { bindNavigation } from "./navigation.mjs";
import { createReferenceImage } from "./reference_image.mjs";
import { EditorScene } from "./scene.mjs";
import { bindShortcuts } from "./shortcuts.mjs";
import { EditorState } from "./state.mjs";
import { KeyframeTimeline } from "./timeline.mjs";
import { EditorToolbar } from "./toolbar.mjs";
import { EditorViewport } from "./viewport.mjs";

await new Promise((onload) => {
  const href = new URL("editor.css", import.meta.url);
  document.head.append(createElement("link", { rel: "stylesheet", href, onload }));
});

export class PathEditor {
  root = createElement("div", { className: "wanview-editor" });
  #animationFrameId = 0;
  #needsRender = true;
  #resizeObserver = new ResizeObserver(() => this.#handleResize());
  #abortController = new AbortController();
  #framedPose; // The overview pose that `frameAll` last chose.
  #shownSceneData = {};
  #refreshesInputs = false; // Opening a workflow runs nothing until its scene loads or is hovered.

  constructor(container, nodeAdapter) {
    const state = new EditorState(nodeAdapter);
    this.state = state;
    this.scene = new EditorScene(state);
    this.viewport = new EditorViewport(state, this.scene);
    this.handles = new DragHandles(state, this.viewport);
    this.toolbar = new EditorToolbar(this);
    this.timeline = new KeyframeTimeline(state);
    this.inspector = new PoseInspector(state);
    bindNavigation(state, this.viewport, () => this.handles.gizmo.dragging);
    bindShortcuts(this.root, state, () => this.frameAll(), this.#abortController.signal);
    this.#bindInputRefresh();
    this.#mountElements(container);

    state.addListener(() => {
      this.#needsRender = true;
      this.#requestFrame();
    });
    this.#resizeObserver.observe(this.viewport.element);
    this.viewport.canvas.addEventListener("webglcontextrestored", () => state.notifyListeners());
    this.pollInputs();
  }

  /** Fit the ground and the overview camera to the path. */
  frameAll() {
    this.scene.positionGround();
    this.viewport.frameAll();
    this.#framedPose = this.viewport.overviewPose;
    this.state.notifyListeners();
  }

  /** Reload the path after ComfyUI sets the widget's value. */
  reloadPath() {
    this.state.loadFromNode();
    this.frameAll();
  }

  /** Show the scene for the node's current inputs, and request it if it is missing. */
  pollInputs() {
    const { state } = this;
    state.synchronizeInputs();
    this.#refreshesInputs ||= !state.isSceneStale && state.nodeAdapter.hasLinkedInputs();
    if (state.isSceneStale && this.#refreshesInputs) state.nodeAdapter.refreshSceneData();
    if (state.sceneData !== this.#shownSceneData) this.#showSceneData(state.sceneData);
  }

  dispose() {
    cancelAnimationFrame(this.#animationFrameId);
    this.#animationFrameId = -1; // A nonzero ID blocks further frame requests.
    this.#resizeObserver.disconnect();
    this.#abortController.abort();
    for (const component of [this.handles, this.scene, this.viewport]) component.dispose();
    this.root.remove();
  }

  #mountElements(container) {
    const { root, viewport, toolbar } = this;
    viewport.element.append(this.handles.element, toolbar.statusLabel, toolbar.formatLabel);
    root.append(toolbar.element, viewport.element, this.timeline.element, ...this.inspector.rows);
    root.oncontextmenu = (event) => {
      event.preventDefault();
      event.stopPropagation();
    };
    root.dataset.captureWheel = true;
    container.append(root);
  }

  /** Reload the inputs before a first edit, because a file may have changed on the server. */
  #bindInputRefresh() {
    const { root, state } = this;
    const { signal } = this.#abortController;
    const handleActivity = () => {
      this.#refreshesInputs = true;
      if (state.isBlank) state.nodeAdapter.refreshSceneData();
    };
    root.addEventListener("pointerenter", handleActivity);
    root.addEventListener("focusin", handleActivity);
    window.addEventListener("focus", () => state.nodeAdapter.expireRun(), { signal });
  }

  /** Frame the path for the new size, unless the user has moved the view. It starts with no size. */
  #handleResize() {
    if (this.viewport.overviewPose === this.#framedPose) this.frameAll();
    else this.state.notifyListeners();
  }

  async #showSceneData(sceneData) {
    const previous = this.#shownSceneData;
    this.#shownSceneData = sceneData;
    const hasChanged = (name) => JSON.stringify(sceneData[name]) !== JSON.stringify(previous[name]);
    if (hasChanged("plate")) await this.#loadReferenceImage(sceneData.plate);
    if (hasChanged("plate") || (this.state.isBlank && hasChanged("start"))) this.frameAll();
  }

  async #loadReferenceImage(imageInfo) {
    const { nodeAdapter } = this.state;
    this.scene.setReferenceImage(null);
    if (!imageInfo) return;
    const response = await nodeAdapter.fetchTempFile(imageInfo.file);
    const buffer = await response.arrayBuffer();
    if (this.#shownSceneData.plate?.file !== imageInfo.file) return; // A later run superseded it.
    if (this.#abortController.signal.aborted) return;
    if (response.ok) this.scene.setReferenceImage(createReferenceImage(buffer, imageInfo.size));
    else nodeAdapter.discardSceneData(); // ComfyUI clears its temp directory when it restarts.
  }

  #requestFrame() {
    this.#animationFrameId ||= requestAnimationFrame((timestamp) => this.#handleFrame(timestamp));
  }

  #handleFrame(timestamp) {
    this.timeline.advancePlayback(timestamp);
    if (this.#needsRender) this.#render();
    this.#needsRender = false;
    this.#animationFrameId = 0;
    if (this.state.isPlaying && this.root.offsetWidth > 0) this.#requestFrame();
  }

  #render() {
    this.scene.update();
    this.handles.updateGizmo();
    this.viewport.render();
    for (const component of [this.handles, this.toolbar, this.timeline, this.inspector]) {
      component.update();
    }
  }
}
