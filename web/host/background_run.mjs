// Runs the inexpensive part of a graph in the background, with no dialog and no history entry.

import { api } from "../../../scripts/api.js";
import { app } from "../../../scripts/app.js";
import { collectAncestors, findExecutionId } from "./graph.mjs";

// These nodes load no model and write no output.
const INEXPENSIVE_TYPES =
  /^(WanView(?!Save|Shot|Render|Decode|.*Model|.*Adapter)|LoadImage$|Primitive|Reroute$)/;
const CLIENT_ID = "wanview-background";
const POLL_INTERVAL_MS = 250;

export function canRunInBackground(node) {
  const isInexpensive = (item) => item.isSubgraphNode?.() || INEXPENSIVE_TYPES.test(item.type);
  return !node.mode && collectAncestors(node).every(isInexpensive);
}

/** Run the graph up to `node`, and return its UI output. Throw an Error if the run fails. */
export async function runInBackground(node) {
  const executionId = findExecutionId(node);
  // The whole prompt keeps the other nodes in ComfyUI's cache. The server sends the job's events
  // to CLIENT_ID, which no page has.
  const { output: prompt } = await app.graphToPrompt();
  const targets = [executionId];
  const body = { prompt, partial_execution_targets: targets, client_id: CLIENT_ID, front: true };
  const submission = await (await postJson("/prompt", body)).json();
  if (!submission.prompt_id) {
    const [error = submission.error] = Object.values(submission.node_errors ?? {})[0]?.errors ?? [];
    throw new Error(`${error.message} ${error.details}`);
  }
  const { outputs, status } = await waitForJob(submission.prompt_id);
  await postJson("/history", { delete: [submission.prompt_id] });
  if (outputs[executionId]) return outputs[executionId];
  const failure = Object.fromEntries(status.messages).execution_error;
  throw new Error(failure?.exception_message ?? "The run was cancelled.");
}

/** Return the job's history entry. Throw an Error if the job leaves the queue without one. */
async function waitForJob(promptId) {
  for (;;) {
    const { exec_info: queue } = await getJson("/prompt");
    const history = await getJson(`/history/${promptId}`);
    if (history[promptId]) return history[promptId];
    if (!queue.queue_remaining) throw new Error("The run was removed from the queue.");
    await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
  }
}

async function getJson(route) {
  return (await api.fetchApi(route)).json();
}

function postJson(route, body) {
  const headers = { "Content-Type": "application/json" };
  return api.fetchApi(route, { method: "POST", headers, body: JSON.stringify(body) });
}
