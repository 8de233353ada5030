// The timeline: playback, scrubbing, and adding, retiming or deleting keys.

import {
  createButton,
  createElement,
  createRow,
  getNormalizedPointer,
  resizeChildren,
  trackDrag,
} from "./dom.mjs";
import { insertKey, retimeKey } from "./edits.mjs";
import { clamp } from "./math.mjs";

const TICK_INTERVALS = [1, 2, 5, 10, 20, 50, 100, 200, 500];
const MAX_TICK_COUNT = 10;
const MIN_TICK_SPACING_PIXELS = 26;

export class KeyframeTimeline {
  #tickContainer = createElement("div");
  #markerContainer = createElement("div");
  #playhead = createElement("div", { className: "playhead" });
  #frameCounter = createElement("span", { className: "frame-counter" });
  #playbackStart = null; // { timestamp, frame }

  constructor(state) {
    this.state = state;
    this.playButton = createButton("", "Play or pause (Space)", () => state.togglePlayback());
    this.playButton.className = "play";
    this.addButton = createButton("Add key", "Key the camera at the playhead (K)", () =>
      state.addKey(),
    );
    this.deleteButton = createButton("Delete key", "Delete the key at the playhead (Delete)", () =>
      state.deleteKey(),
    );
    this.track = createElement("div", { className: "track" });
    this.track.append(this.#tickContainer, this.#playhead, this.#markerContainer);
    const scrubber = createElement("div", { className: "scrubber" }, this.track);
    scrubber.onpointerdown = (event) => this.#startScrub(event);
    this.element = createRow(
      this.playButton,
      scrubber,
      this.#frameCounter,
      this.addButton,
      this.deleteButton,
    );
  }

  /** During playback, move the playhead to the frame for `timestamp`, in milliseconds. */
  advancePlayback(timestamp) {
    const { isPlaying, frame, format } = this.state;
    if (!isPlaying) {
      this.#playbackStart = null;
      return;
    }
    this.#playbackStart ??= { timestamp, frame };
    const elapsedSeconds = (timestamp - this.#playbackStart.timestamp) / 1000;
    const elapsedFrames = Math.floor(elapsedSeconds * format.fps);
    const nextFrame = (this.#playbackStart.frame + elapsedFrames) % format.frames;
    if (nextFrame !== frame) this.state.update({ frame: nextFrame });
  }

  update() {
    const { currentKey, frame, lastFrame, isPlaying, canDeleteKey } = this.state;
    this.#updateTicks();
    this.#updateMarkers();
    this.#positionAtFrame(this.#playhead, frame);
    this.#frameCounter.textContent = `${frame} / ${lastFrame}`;
    this.playButton.textContent = isPlaying ? "Pause" : "Play";
    this.addButton.disabled = Boolean(currentKey);
    this.deleteButton.disabled = !canDeleteKey;
  }

  #updateTicks() {
    const { lastFrame } = this.state;
    const maxCount = clamp(this.track.clientWidth / MIN_TICK_SPACING_PIXELS, 1, MAX_TICK_COUNT);
    const interval =
      TICK_INTERVALS.find((candidate) => lastFrame / candidate <= maxCount) ?? lastFrame;
    const ticks = resizeChildren(this.#tickContainer, Math.floor(lastFrame / interval) + 1, () =>
      createElement("div", { className: "tick" }),
    );
    ticks.forEach((tick, index) => {
      tick.dataset.label = index * interval;
      this.#positionAtFrame(tick, index * interval);
    });
  }

  #updateMarkers() {
    const { keys, currentKey } = this.state;
    const markers = resizeChildren(this.#markerContainer, keys.length, (index) =>
      createElement("div", {
        className: "key-marker",
        title: "Drag to retime. Alt-drag to copy, which makes a hold.",
        onpointerdown: (event) => this.#startMarkerDrag(event, index),
      }),
    );
    keys.forEach((key, index) => {
      const marker = markers[index];
      marker.style.left = `${100 * key.at}%`;
      marker.classList.toggle("selected", key === currentKey);
      marker.classList.toggle("eased", key.ease);
    });
  }

  #positionAtFrame(element, frame) {
    element.style.left = `${100 * this.state.frameToTime(frame)}%`;
  }

  #getPointerFrame(event) {
    const { x } = getNormalizedPointer(this.track, event);
    return Math.round(clamp(x, 0, 1) * this.state.lastFrame);
  }

  #startScrub(downEvent) {
    const seekToPointer = (event) => this.state.seekFrame(this.#getPointerFrame(event));
    seekToPointer(downEvent);
    trackDrag(this.track, downEvent, seekToPointer);
  }

  /** Retime the key at `keyIndex`, or a copy of it if Alt is held. Occupied frames are skipped. */
  #startMarkerDrag(downEvent, keyIndex) {
    downEvent.stopPropagation();
    const { state } = this;
    const { path, keys } = state;
    const draggedKey = keys[keyIndex];
    const replacedKey = downEvent.altKey ? null : draggedKey;
    state.selectKey(draggedKey);
    const handleMove = (event) => {
      const frame = this.#getPointerFrame(event);
      if (keys.some((key) => key !== replacedKey && state.keyToFrame(key) === frame)) return;
      const at = state.frameToTime(frame);
      const newPath = replacedKey
        ? retimeKey(path, draggedKey, at)
        : insertKey(path, { ...draggedKey, at });
      state.previewEdit(newPath, frame);
    };
    trackDrag(this.track, downEvent, handleMove, () => state.commitEdit());
  }
}
