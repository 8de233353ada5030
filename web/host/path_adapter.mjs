// The path editor's only interface to ComfyUI.

import { api } from "../../../scripts/api.js";
import { app } from "../../../scripts/app.js";
import { canRunInBackground, runInBackground } from "./background_run.mjs";
import { findExecutionId, getNodeKey } from "./graph.mjs";
import { createTicket, deleteOutput, findOutput, storeOutput } from "./outputs.mjs";

const FORMAT_INPUTS = ["width", "height", "frames", "fps"];
const SCENE_INPUTS = ["cameras", "image", "view", "depth"];

// ComfyUI recreates nodes on a tab switch and on undo, so their sessions are kept here by node key.
const sessions = new Map();

export class PathNodeAdapter {
  #node;
  #widgetValue;
  #lastRun = {}; // The latest background run: { signature, isPending, errorMessage }

  /** `widgetValue.text` is the path's JSON. */
  constructor(node, inputOptions, widgetValue) {
    this.#node = node;
    this.#widgetValue = widgetValue;
    this.limits = inputOptions.limits;
    this.defaultSceneData = inputOptions.scene;
  }

  getPathText() {
    return this.#widgetValue.text;
  }

  setPathText(text) {
    app.canvas.emitBeforeChange();
    this.#widgetValue.text = text;
    app.canvas.emitAfterChange();
  }

  /** Return the node's width, height, frames and fps, with null for a linked input. */
  getFormat() {
    const getValue = (name) => this.#node.widgets.find((widget) => widget.name === name).value;
    return Object.fromEntries(
      FORMAT_INPUTS.map((name) => [name, this.isLinked(name) ? null : getValue(name)]),
    );
  }

  isLinked(...names) {
    return this.#node.inputs.some((input) => names.includes(input.name) && input.link != null);
  }

  hasLinkedInputs() {
    return this.isLinked(...SCENE_INPUTS, ...FORMAT_INPUTS);
  }

  /** Return the scene for the node's current inputs, or undefined if they have not been run. */
  getSceneData() {
    if (!this.hasLinkedInputs()) return this.defaultSceneData;
    return findOutput(this.#node)?.wanview_scene?.[0];
  }

  discardSceneData() {
    deleteOutput(createTicket(this.#node));
  }

  /** Return { isPending, errorMessage } of the background run for the current inputs, if any. */
  getRunStatus() {
    return this.#lastRun.signature === createTicket(this.#node).signature ? this.#lastRun : {};
  }

  /** Run inexpensive inputs in the background, at most once for each state of them. */
  async refreshSceneData() {
    if (this.#lastRun.isPending || !this.hasLinkedInputs()) return;
    const ticket = createTicket(this.#node);
    if (this.#lastRun.signature === ticket.signature || !canRunInBackground(this.#node)) return;
    const run = { signature: ticket.signature, isPending: true };
    this.#lastRun = run;
    try {
      storeOutput(ticket, await runInBackground(this.#node));
    } catch (error) {
      deleteOutput(ticket);
      run.errorMessage = error.message;
    }
    run.isPending = false;
  }

  /** Allow another background run for the same inputs, whose files may have changed. */
  expireRun() {
    if (!this.#lastRun.isPending) this.#lastRun = {};
  }

  queueNode() {
    return app.queuePrompt(0, 1, [findExecutionId(this.#node)]);
  }

  fetchTempFile(filename) {
    return api.fetchApi(`/view?type=temp&filename=${encodeURIComponent(filename)}`);
  }

  /** Return the undo history and playhead of this node, if they belong to its current path. */
  loadSession() {
    const session = sessions.get(getNodeKey(this.#node));
    return session?.text === this.getPathText() ? session.fields : {};
  }

  saveSession(fields) {
    sessions.set(getNodeKey(this.#node), { text: this.getPathText(), fields });
  }
}
