// The UI outputs of WanView's nodes. ComfyUI delivers an output to whichever open node has the same
// ID, and keeps it after the inputs change. Here each output is stored under the workflow and node
// that queued it, with the signature of its inputs, and is returned only while that signature holds.

import { api } from "../../../scripts/api.js";
import { app } from "../../../scripts/app.js";
import { computeSignature, getNodeKey, iterateNodes } from "./graph.mjs";

const STORAGE_KEY = "WanView.NodeOutputs";
const MAX_STORED_OUTPUTS = 200;
const MAX_PERSISTED_LENGTH = 1_000_000; // characters, of a quota that ComfyUI shares

const outputs = new Map(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]"));
const jobs = new Map(); // From a prompt ID to a Map from execution IDs to tickets.
let pendingSubmissions = Promise.resolve();

/** Return { key, signature }, which identifies the result that `node` would compute now. */
export function createTicket(node) {
  if (node.comfyClass !== "WanViewEditPath") {
    return { key: getNodeKey(node), signature: computeSignature(node) };
  }
  // The editor's scene depends only on the inputs other than `path`, so it is also valid for a
  // reopened workflow, to which ComfyUI may assign a new ID.
  const signature = computeSignature(node, "path");
  return { key: signature, signature };
}

/** Return the UI output for the current inputs of `node`, or undefined if they have not been run. */
export function findOutput(node) {
  const { key, signature } = createTicket(node);
  const stored = outputs.get(key);
  return stored?.signature === signature ? stored.output : undefined;
}

export function storeOutput({ key, signature }, output) {
  outputs.delete(key);
  outputs.set(key, { signature, output });
  if (outputs.size > MAX_STORED_OUTPUTS) outputs.delete(outputs.keys().next().value);
}

export function deleteOutput({ key }) {
  outputs.delete(key);
}

/** Start to record outputs. Call this once. */
export function trackJobs() {
  const queuePrompt = api.queuePrompt.bind(api);
  api.queuePrompt = (number, prompt, ...options) => {
    const tickets = createJobTickets(prompt);
    const submission = queuePrompt(number, prompt, ...options);
    const registration = submission.then(
      (response) => registerJob(tickets, response),
      (error) => registerJob(tickets, error.response ?? {}),
    );
    pendingSubmissions = pendingSubmissions.then(() => registration);
    return submission;
  };
  addJobListener("executed", (tickets, { node: executionId, output }) => {
    if (tickets.has(executionId) && output) storeOutput(tickets.get(executionId), output);
  });
  addJobListener("execution_cached", (tickets, { nodes }) => {
    for (const executionId of nodes) {
      if (tickets.has(executionId)) tickets.get(executionId).isCached = true;
    }
  });
  addJobListener("execution_success", (_, detail) => jobs.delete(detail.prompt_id));
  addJobListener("execution_error", handleJobFailure);
  addJobListener("execution_interrupted", handleJobFailure);
  window.addEventListener("pagehide", persistOutputs);
}

function createJobTickets({ output, workflow }) {
  if (workflow?.id !== app.rootGraph.id) return new Map();
  const isTracked = ([executionId]) => output[executionId]?.class_type?.startsWith("WanView");
  const entries = [...iterateNodes()].filter(isTracked);
  return new Map(entries.map(([executionId, node]) => [executionId, createTicket(node)]));
}

/** Register the job, if the server accepted it, and delete the outputs that failed validation. */
function registerJob(tickets, { prompt_id: promptId, node_errors: nodeErrors }) {
  if (promptId) jobs.set(promptId, tickets);
  for (const [executionId, error] of Object.entries(nodeErrors ?? {})) {
    for (const invalidId of [executionId, ...(error.dependent_outputs ?? [])]) {
      if (tickets.has(invalidId)) deleteOutput(tickets.get(invalidId));
    }
  }
}

function addJobListener(type, listener) {
  api.addEventListener(type, async ({ detail }) => {
    await pendingSubmissions; // A job's events can arrive before the response that names its ID.
    if (jobs.has(detail.prompt_id)) listener(jobs.get(detail.prompt_id), detail);
  });
}

/** Delete the outputs of the nodes that the job did not complete. */
function handleJobFailure(tickets, { prompt_id: promptId, executed }) {
  for (const [executionId, ticket] of tickets) {
    if (!ticket.isCached && !executed?.includes(executionId)) deleteOutput(ticket);
  }
  jobs.delete(promptId);
}

/** Keep the latest outputs across a reload of the page. */
function persistOutputs() {
  const entries = [...outputs];
  while (JSON.stringify(entries).length > MAX_PERSISTED_LENGTH) entries.shift();
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(entries));
}
