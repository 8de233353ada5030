// Shows the report of each WanView node, which is its UI output `text`, and a download link for each
// file that it saved. The loaders' panel also has a file bar. The panel is not serialized.

import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { createElement } from "./editor/dom.mjs";
import { bindFileDrop, createFileBar } from "./host/file_bar.mjs";
import { findOutput } from "./host/outputs.mjs";
import { pollWhileDisplayed, remountWidget } from "./host/widgets.mjs";

const LOADER_NODE_IDS = ["WanViewLoadCameras", "WanViewLoadPhotos"];
const REPORT_HEIGHT = 80;
const FILE_BAR_HEIGHT = 30;
const REPORT_STYLE =
  "flex:1;min-height:40px;resize:none;border:0;font:11px sans-serif;" +
  "color:var(--input-text);background:var(--comfy-input-bg)";

class ReportPanel {
  #reportBox = createElement("textarea", {
    className: "wanview-report",
    readOnly: true,
    placeholder: "The report appears after a run.",
    style: REPORT_STYLE,
  });
  #links = createElement("div", { style: "display:flex;flex-wrap:wrap;gap:0 8px" });
  #output;

  constructor(node) {
    const style = "display:flex;flex-direction:column;gap:4px;font-size:11px";
    const element = createElement("div", { style }, this.#reportBox, this.#links);
    const isLoader = LOADER_NODE_IDS.includes(node.comfyClass);
    if (isLoader) {
      const showMessage = (text) => (this.#reportBox.value = text);
      element.prepend(createFileBar(node, showMessage));
      bindFileDrop(node, element, showMessage);
    }
    const getMinHeight = () => REPORT_HEIGHT + (isLoader ? FILE_BAR_HEIGHT : 0);
    const options = { serialize: false, getMinHeight };
    this.widget = node.addDOMWidget("report", "wanview-report", element, options);
    this.widget.serialize = false;
  }

  showOutput(output) {
    if (output === this.#output) return;
    this.#output = output;
    this.#reportBox.value = output?.text?.join("\n") ?? "";
    this.#links.replaceChildren(...(output?.wanview_files ?? []).map(createDownloadLink));
  }
}

function createDownloadLink(file) {
  const href = api.apiURL(`/view?${new URLSearchParams(file)}`);
  const properties = { href, download: file.filename, style: "color:var(--input-text)" };
  return createElement("a", properties, `Download ${file.filename}`);
}

/** Return whether `node` is known to report before it has run. Others get a panel when they do. */
function reservesPanel(node) {
  return (
    LOADER_NODE_IDS.includes(node.comfyClass) ||
    node.comfyClass.startsWith("WanViewSave") ||
    node.outputs.some(({ name }) => name === "report")
  );
}

app.registerExtension({
  name: "WanView.Reports",
  nodeCreated(node) {
    if (!node.comfyClass?.startsWith("WanView")) return;
    let panel = reservesPanel(node) ? new ReportPanel(node) : undefined;
    pollWhileDisplayed(node, () => {
      const output = findOutput(node);
      if (output?.text && !panel) {
        panel = new ReportPanel(node);
        node.expandToFitContent();
        node.setDirtyCanvas(true, true);
      }
      if (!panel) return;
      remountWidget(node, panel.widget);
      panel.showOutput(output);
    });
  },
});
