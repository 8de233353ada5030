// Registers the Edit Path widget. The editor and three.js are imported lazily, when a widget first
// becomes visible. Modules end in .mjs because ComfyUI imports every .js file at page load.

import { app } from "../../scripts/app.js";
import { trackJobs } from "./host/outputs.mjs";
import { PathNodeAdapter } from "./host/path_adapter.mjs";
import { chainCallback, pollWhileDisplayed, remountWidget } from "./host/widgets.mjs";

const MIN_EDITOR_HEIGHT = 300;
const EDITOR_NODE_SIZE = [680, 560]; // Fits a 1366x768 screen.
const PREVIEW_NODE_SIZE = [400, 680]; // Includes the height of the video player.

function createPathWidget(node, inputName, [, inputOptions]) {
  const container = document.createElement("div");
  container.style.cssText = `position:relative;min-height:${MIN_EDITOR_HEIGHT - 20}px`;
  const widgetValue = { text: "" };
  let editor;
  const widget = node.addDOMWidget(inputName, "wanview-path", container, {
    socketless: true,
    hideInPanel: true,
    selectOn: [], // A selected node would be the target of ComfyUI's own Delete shortcut.
    getMinHeight: () => MIN_EDITOR_HEIGHT,
    getValue: () => widgetValue.text,
    setValue(text) {
      if ((text ?? "") === widgetValue.text) return;
      widgetValue.text = text ?? "";
      editor?.reloadPath();
    },
  });

  const visibilityObserver = new IntersectionObserver(async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    visibilityObserver.disconnect();
    const { PathEditor } = await import("./editor/editor.mjs");
    if (!node.graph || editor) return;
    try {
      editor = new PathEditor(container, new PathNodeAdapter(node, inputOptions, widgetValue));
    } catch (error) {
      container.textContent = `The editor needs WebGL 2. The path still runs. (${error.message})`;
      throw error;
    }
  });

  chainCallback(node, "onAdded", () => visibilityObserver.observe(container));
  chainCallback(node, "onRemoved", () => {
    visibilityObserver.disconnect();
    editor?.dispose();
    editor = undefined;
  });
  pollWhileDisplayed(node, () => {
    remountWidget(node, widget);
    editor?.pollInputs();
  });
  return { widget, minWidth: EDITOR_NODE_SIZE[0], minHeight: EDITOR_NODE_SIZE[1] };
}

app.registerExtension({
  name: "WanView.EditPath",
  init: trackJobs,
  getCustomWidgets: () => ({ WANVIEW_PATH: createPathWidget }),
  nodeCreated(node) {
    if (node.comfyClass === "WanViewPreviewCameras") node.setSize(PREVIEW_NODE_SIZE);
  },
});
