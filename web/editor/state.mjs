// The editor's state. Only `path` is saved to the node. The playhead, selection and view are not,
// so navigating never invalidates ComfyUI's execution cache.

import { Vector3 } from "../vendor/three.min.mjs";
import { getVisibleKeys, movePivot, removeKey, upsertPose } from "./edits.mjs";
import { interpolatePoses, keyToPose } from "./interpolation.mjs";
import { clamp } from "./math.mjs";
import { findPathError, parsePath } from "./path_schema.mjs";
import { getPosition, lookAt } from "./pose.mjs";

const MAX_UNDO_STEPS = 200;

export class EditorState {
  path; // Includes any uncommitted edit.
  keys; // The keys of `path` that are not baked.
  poses; // `path`, interpolated at every frame.
  format; // { width, height, frames, fps }
  frame = 0;
  selectedTime = 0; // Selects among keys that round to the same frame.
  selection = "camera"; // "camera", "aim" or "pivot"
  isPlaying = false;
  isCameraView = false; // The main view shows the path's camera instead of the overview.
  isBlank; // The node's path is empty, so the node outputs its input cameras.
  isSceneStale; // The node has linked inputs that `sceneData` does not reflect.
  runStatus = {}; // Of the background run that loads `sceneData`.
  parseError = "";
  notice = "";
  undoStack = []; // Both stacks hold path JSON strings.
  redoStack = [];
  #committedPath;
  #inputsSnapshot;
  #listeners = [];

  constructor(nodeAdapter) {
    this.nodeAdapter = nodeAdapter;
    const { frame = 0, ...history } = nodeAdapter.loadSession();
    Object.assign(this, history);
    this.synchronizeInputs();
    this.seekFrame(frame);
  }

  get lastFrame() {
    return this.format.frames - 1;
  }

  /** The key at the playhead, or undefined. */
  get currentKey() {
    const keys = this.keys.filter((key) => this.keyToFrame(key) === this.frame);
    return keys.find((key) => key.at === this.selectedTime) ?? keys[0];
  }

  get currentPose() {
    return this.currentKey ? keyToPose(this.path, this.currentKey) : this.poses[this.frame];
  }

  /** The position of the selected handle. */
  get selectedPoint() {
    if (this.selection === "pivot") return new Vector3(...this.path.pivot);
    return this.selection === "aim" ? this.currentPose.aim : getPosition(this.currentPose);
  }

  get canDeleteKey() {
    return Boolean(this.currentKey) && this.keys.length > 1;
  }

  keyToFrame(key) {
    return Math.round(key.at * this.lastFrame);
  }

  /** Convert a frame index to a normalized time in [0, 1], the unit of a key's `at`. */
  frameToTime(frame) {
    return frame / (this.lastFrame || 1);
  }

  addListener(listener) {
    this.#listeners.push(listener);
  }

  notifyListeners() {
    const { frame, undoStack, redoStack } = this;
    this.nodeAdapter.saveSession({ frame, undoStack, redoStack });
    for (const listener of this.#listeners) listener();
  }

  /** Assign `changes` and notify the listeners. Nothing is saved to the node. */
  update(changes) {
    Object.assign(this, changes);
    if (this.selection === "aim" && !this.currentKey?.aim) this.selection = "camera";
    this.notifyListeners();
  }

  /** Adopt the scene and format of the node's current inputs. */
  synchronizeInputs() {
    const { nodeAdapter } = this;
    const sceneData = nodeAdapter.getSceneData();
    const runStatus = sceneData ? {} : { ...nodeAdapter.getRunStatus() };
    const hasLinks = nodeAdapter.hasLinkedInputs();
    const snapshot = JSON.stringify([sceneData, hasLinks, nodeAdapter.getFormat()]);
    if (snapshot === this.#inputsSnapshot) {
      if (JSON.stringify(runStatus) !== JSON.stringify(this.runStatus)) this.update({ runStatus });
      return;
    }
    const isEditing = this.path !== this.#committedPath;
    const notice = isEditing ? "Not changed: the inputs changed during this edit." : "";
    this.#inputsSnapshot = snapshot;
    this.sceneData = sceneData ?? nodeAdapter.defaultSceneData;
    Object.assign(this, { isSceneStale: !sceneData, runStatus, notice });
    this.loadFromNode();
  }

  /** Read the path and format from the node. An invalid path is reported and left in the node. */
  loadFromNode() {
    const text = this.nodeAdapter.getPathText();
    this.isBlank = typeof text === "string" && !text.trim();
    this.parseError = "";
    let path = this.sceneData.start;
    try {
      if (!this.isBlank) path = parsePath(text, this.nodeAdapter.limits);
    } catch (error) {
      this.parseError = `This path cannot be read: ${error.message}. Reset replaces it.`;
    }
    this.format = this.#resolveFormat();
    this.#committedPath = path;
    this.#setPath(path, Math.min(this.frame, this.lastFrame));
  }

  togglePlayback() {
    this.update({ isPlaying: !this.isPlaying });
  }

  toggleCameraView() {
    this.update({ isCameraView: !this.isCameraView });
  }

  seekFrame(frame) {
    this.notice = "";
    this.update({ frame: clamp(Math.round(frame), 0, this.lastFrame), isPlaying: false });
  }

  selectKey(key) {
    this.selectedTime = key.at;
    this.seekFrame(this.keyToFrame(key));
  }

  /** Select the next key if `direction` is 1, or the previous key if it is -1. */
  seekKey(direction) {
    const time = this.currentKey?.at ?? this.frameToTime(this.frame);
    const candidates = this.keys.filter((key) => (key.at - time) * direction > 0);
    if (candidates.length) this.selectKey(candidates.at(direction > 0 ? 0 : -1));
  }

  /** Display `path` if it is valid. A drag calls this repeatedly, then `commitEdit` once. */
  previewEdit(path, frame = this.frame) {
    const errorMessage = this.#findInputError() ?? findPathError(path, this.nodeAdapter.limits);
    this.notice = errorMessage ? `Not changed: ${errorMessage}.` : "";
    this.isPlaying = false;
    if (errorMessage || this.parseError) this.notifyListeners();
    else this.#setPath(path, frame);
  }

  /** Preview a key with `pose` at the playhead. */
  editPose(pose) {
    const key = this.currentKey ?? { at: this.frameToTime(this.frame), ease: false };
    this.previewEdit(upsertPose(this.path, key, this.currentPose, pose));
  }

  /** Preview moving the selected handle to `point`. */
  moveSelection(point) {
    const pose = this.currentPose;
    if (this.selection === "pivot") {
      const hasReferenceImage = Boolean(this.sceneData.plate);
      this.previewEdit(movePivot(this.path, point, hasReferenceImage));
    } else if (this.selection === "aim") {
      this.editPose(lookAt(pose, getPosition(pose), point));
    } else {
      this.editPose(lookAt(pose, point, pose.aim));
    }
  }

  /** Save the previewed path to the node as one undo step, if it has changed. */
  commitEdit() {
    this.synchronizeInputs(); // This discards an edit that was based on outdated inputs.
    const text = JSON.stringify(this.path);
    if (text !== JSON.stringify(this.#committedPath)) this.#savePathText(text);
  }

  addKey() {
    this.editPose(this.currentPose);
    this.commitEdit();
  }

  deleteKey() {
    if (this.canDeleteKey) this.previewEdit(removeKey(this.path, this.currentKey));
    this.commitEdit();
  }

  resetPath() {
    if (!this.isBlank) this.#savePathText("");
  }

  undoEdit() {
    this.#restoreHistory(this.undoStack, this.redoStack);
  }

  redoEdit() {
    this.#restoreHistory(this.redoStack, this.undoStack);
  }

  /** Return why an edit is impossible until the inputs are loaded, or undefined. */
  #findInputError() {
    const { nodeAdapter } = this;
    if (!this.isSceneStale) return undefined;
    const { frames } = nodeAdapter.getFormat();
    const needsCameras = this.isBlank && nodeAdapter.isLinked("cameras", "view");
    const needsLength = frames === null || (!frames && nodeAdapter.isLinked("cameras", "view"));
    if (!needsCameras && !needsLength) return undefined;
    const remedy = this.runStatus.isPending ? "wait for the inputs" : "press Load inputs first";
    return `${remedy}, because the keys depend on them`;
  }

  /** Resolve each field: a linked input uses the last run's value, and 0 the input cameras'. */
  #resolveFormat() {
    const { source, result } = this.sceneData;
    const format = {};
    for (const [name, widgetValue] of Object.entries(this.nodeAdapter.getFormat())) {
      format[name] = widgetValue === null ? result[name] : widgetValue || source[name];
    }
    format.frames = clamp(Math.round(format.frames) || 1, 1, this.nodeAdapter.limits.frames);
    return format;
  }

  #restoreHistory(sourceStack, destinationStack) {
    this.commitEdit();
    if (!sourceStack.length) return;
    destinationStack.push(this.nodeAdapter.getPathText());
    this.nodeAdapter.setPathText(sourceStack.pop());
    this.loadFromNode();
  }

  #savePathText(text) {
    this.undoStack = [...this.undoStack, this.nodeAdapter.getPathText()].slice(-MAX_UNDO_STEPS);
    this.redoStack = [];
    this.nodeAdapter.setPathText(text);
    this.loadFromNode();
  }

  #setPath(path, frame) {
    const poses = interpolatePoses(path, this.format.frames);
    this.update({ path, keys: getVisibleKeys(path), frame, poses });
  }
}
