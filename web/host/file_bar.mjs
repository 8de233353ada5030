// The file menu, upload buttons and file drop of the loader nodes. They set the node's `path` input.

import { api } from "../../../scripts/api.js";
import { createElement } from "../editor/dom.mjs";

const UPLOAD_DIRECTORY = "cameras";
const MENU_PLACEHOLDER = "Choose…";

export function createFileBar(node, showMessage) {
  return createElement(
    "div",
    { style: "display:flex;gap:4px" },
    createFileMenu(node, showMessage),
    createUploadButton(node, showMessage, { label: "Upload", selectsDirectory: false }),
    createUploadButton(node, showMessage, { label: "Upload folder", selectsDirectory: true }),
  );
}

/** Upload the files and directories that are dropped on `node`, or on its DOM widget `element`. */
export function bindFileDrop(node, element, showMessage) {
  node.onDragOver = (event) => Boolean(event.dataTransfer?.types.includes("Files"));
  node.onDragDrop = (event) => {
    if (!node.onDragOver(event)) return false;
    const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
    uploadToNode(node, readDroppedItems(items), showMessage);
    return true;
  };
  element.ondragover = (event) => !node.onDragOver(event); // Returning false prevents the default.
  element.ondrop = (event) => !node.onDragDrop(event);
}

/** Return { file, path } for each file in `items`. The browser empties them after the event. */
async function readDroppedItems(items) {
  const readItem = (item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry?.isDirectory ? readEntry(entry) : { file, path: file.name };
  };
  return (await Promise.all(items.map(readItem))).flat();
}

async function readEntry(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const uploads = [];
  for (;;) {
    const children = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!children.length) return uploads;
    uploads.push(...(await Promise.all(children.map(readEntry))).flat());
  }
}

/** Upload `pendingUploads`, an array of { file, path } or its promise, and select the result. */
async function uploadToNode(node, pendingUploads, showMessage) {
  try {
    const uploads = (await pendingUploads).filter(({ file }) => !file.name.startsWith("."));
    if (uploads.length) setPathInput(node, await uploadFiles(uploads, showMessage));
    showMessage("");
  } catch (error) {
    showMessage(error.message);
  }
}

/**
 * Upload to a new directory, so that no file is renamed or read together with an earlier upload.
 * Return the path to load, relative to ComfyUI's input directory.
 */
async function uploadFiles(uploads, showMessage) {
  const timestamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const suffix = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
  const directory = `${UPLOAD_DIRECTORY}/${timestamp}-${suffix}`;
  for (const [index, { file, path }] of uploads.entries()) {
    showMessage(`Uploading ${index + 1} of ${uploads.length}: ${file.name}`);
    await uploadFile(file, [directory, ...path.split("/").slice(0, -1)].join("/"));
  }
  const rootNames = new Set(uploads.map(({ path }) => path.split("/")[0]));
  return rootNames.size === 1 ? [directory, ...rootNames].join("/") : directory;
}

async function uploadFile(file, directory) {
  const body = new FormData();
  body.append("image", file, file.name);
  body.append("subfolder", directory);
  const response = await api.fetchApi("/upload/image", { method: "POST", body });
  if (!response.ok) {
    throw new Error(
      `Uploading ${file.name} failed with HTTP ${response.status}. Copy it to the input directory.`,
    );
  }
}

async function refreshFileMenu(menu) {
  const response = await api.fetchApi("/wanview/camera_files");
  const paths = await response.json();
  if (paths.join("\n") === menu.dataset.paths) return; // Replacing the options closes an open menu.
  menu.dataset.paths = paths.join("\n");
  const options = paths.map((path) => new Option(path, path));
  menu.replaceChildren(new Option(MENU_PLACEHOLDER, ""), ...options);
}

function setPathInput(node, path) {
  const widget = node.widgets.find(({ name }) => name === "path");
  widget.value = path;
  widget.callback?.(path);
  node.setDirtyCanvas(true, true);
}

function createFileMenu(node, showMessage) {
  const title = "Files in the input and output directories";
  const menu = createElement("select", { title, style: "flex:1;min-width:0" });
  const refreshOptions = () => refreshFileMenu(menu).catch((error) => showMessage(error.message));
  menu.append(new Option(MENU_PLACEHOLDER, ""));
  menu.onpointerenter = refreshOptions;
  menu.onfocus = refreshOptions;
  menu.onchange = () => {
    if (menu.value) setPathInput(node, menu.value);
    menu.value = "";
  };
  return menu;
}

function createUploadButton(node, showMessage, { label, selectsDirectory }) {
  const fileInput = createElement("input", {
    type: "file",
    multiple: true,
    webkitdirectory: selectsDirectory,
  });
  fileInput.onchange = async () => {
    const toUpload = (file) => ({ file, path: file.webkitRelativePath || file.name });
    await uploadToNode(node, [...fileInput.files].map(toUpload), showMessage);
    fileInput.value = "";
  };
  return createElement("button", { onclick: () => fileInput.click() }, label);
}
