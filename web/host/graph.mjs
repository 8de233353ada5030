// Read-only queries of ComfyUI's graph, across subgraphs and virtual nodes.

import { app } from "../../../scripts/app.js";

const SUBGRAPH_INPUT_NODE_ID = "-10";

/** Yield [execution ID, node] for each node. The ID lists the enclosing subgraph nodes first. */
export function* iterateNodes(graph = app.rootGraph, prefix = "") {
  for (const node of graph.nodes) {
    yield [`${prefix}${node.id}`, node];
    if (node.isSubgraphNode?.()) yield* iterateNodes(node.subgraph, `${prefix}${node.id}:`);
  }
}

/** Return the ID under which the server runs `node`, or undefined if it is in no open graph. */
export function findExecutionId(node) {
  for (const [executionId, candidate] of iterateNodes()) if (candidate === node) return executionId;
  return undefined;
}

/** Return a key that identifies `node` in its workflow, also after ComfyUI recreates the node. */
export function getNodeKey(node) {
  return `${app.rootGraph.id}/${findExecutionId(node)}`;
}

/** Return `node`, followed by every node on which it depends. */
export function collectAncestors(node) {
  const nodes = new Set([node]);
  for (const ancestor of nodes) {
    for (const dependency of getDependencies(ancestor)) if (dependency) nodes.add(dependency);
  }
  return [...nodes];
}

/** Serialize all that determines the result of `node`, except for its widget `ignoredName`. */
export function computeSignature(node, ignoredName) {
  const describeNode = (ancestor) => [
    String(ancestor.id),
    ancestor.type,
    ancestor.mode,
    getInputLinks(ancestor).map(([name, link]) => `${name}=${link.origin_id}.${link.origin_slot}`),
    (ancestor.widgets ?? [])
      .filter((widget) => isInputWidget(widget))
      .filter((widget) => ancestor !== node || widget.name !== ignoredName)
      .map((widget) => [widget.name, widget.value]),
  ];
  return JSON.stringify(collectAncestors(node).map(describeNode));
}

/** Seeds that ComfyUI advances after each run are excluded, or no result would ever be current. */
function isInputWidget(widget) {
  const isAutomatic = widget.linkedWidgets?.some(({ value }) =>
    /^(randomize|increment|decrement)/.test(value),
  );
  return widget.serialize !== false && widget.options?.serialize !== false && !isAutomatic;
}

function getInputLinks(node) {
  return node.inputs
    .map((input) => [input.name, node.graph.getLink(input.link)])
    .filter(([, link]) => link);
}

function getDependencies(node) {
  const links = getInputLinks(node).map(([, link]) => link);
  if (node.isSubgraphNode?.()) return [...resolveOrigins(node, links), ...node.subgraph.nodes];
  // A virtual node, such as another pack's Get node, may forward a link that it does not own.
  const forwardedLink = node.isVirtualNode && !node.inputs.length && node.getInputLink(0);
  return resolveOrigins(node, forwardedLink ? [forwardedLink] : links);
}

function resolveOrigins({ graph }, links) {
  return links.flatMap(({ origin_id: originId }) =>
    String(originId) === SUBGRAPH_INPUT_NODE_ID
      ? [...iterateNodes()].map(([, node]) => node).filter((node) => node.subgraph === graph)
      : graph.getNodeById(originId),
  );
}
