import * as Either from "effect/Either";
import type { PairedNode, PairingRequest, Pairings } from "../../../../domain/nodes/pairing.js";
import { findNode, type NodeView } from "../../../../domain/nodes/view.js";
import type { Invoked } from "../../../../domain/nodes/wire.js";
import { plainLine } from "../../../../domain/text.js";
import { toJson } from "../../../../domain/tools/result.js";
import type { ClientFlags } from "../../client/options.js";
import { type Session, withGateway } from "../../client/session.js";
import { CliError } from "../../command-line.js";
import type { Invocation } from "../../invocation.js";
import { readJsonArgument } from "../../json-argument.js";
import { table } from "../../terminal.js";

export type FilterFlags = ClientFlags & { readonly connected?: boolean; readonly lastConnected?: number };
export type NodeFlags = ClientFlags & { readonly node: string };
export type InvokeFlags = NodeFlags & {
  readonly command: string;
  readonly params?: string;
  readonly invokeTimeout: number;
  readonly idempotencyKey?: string;
};

type Lines = ReadonlyArray<string>;
type Listing = { readonly ts: number; readonly nodes: ReadonlyArray<NodeView> };

/** So that the gateway's own word on a timeout arrives. */
const GRACE_MS = 10_000;

const show = async <A>(
  invocation: Invocation,
  flags: ClientFlags,
  ask: (session: Session) => Promise<A>,
  asText: (answer: A) => Lines,
): Promise<void> => {
  const { terminal } = invocation;
  const answer = await withGateway(invocation, flags, ask);
  if (terminal.wantsJson) terminal.json(answer);
  else terminal.print(...asText(answer));
};

const nodeIdOf = async (session: Session, { node }: NodeFlags): Promise<string> => {
  const { nodes } = await session.call<Listing>("node.list");
  return Either.getOrThrowWith(findNode(nodes, node), (problem) => new CliError(problem)).nodeId;
};

const filtered = async (session: Session, { connected, lastConnected }: FilterFlags): Promise<Listing> => {
  const { ts, nodes } = await session.call<Listing>("node.list");
  const passes = (node: NodeView): boolean =>
    (node.connected || !connected) && (lastConnected === undefined || ts - node.lastConnectedAtMs <= lastConnected);
  return { ts, nodes: nodes.filter(passes) };
};

const nameOf = ({ displayName, nodeId }: Pick<NodeView, "displayName" | "nodeId">): string =>
  plainLine(displayName ?? nodeId.slice(0, 12));
const listed = (names: Lines = []): string => names.join(", ") || "none";
const timeOf = (ms: number | undefined): string => (ms ? new Date(ms).toISOString().replace(/\.\d+/, "") : "");

/** Nothing is clipped, since this is what an operator approves. */
const requestLines = (requests: ReadonlyArray<PairingRequest>): Lines =>
  requests.length === 0
    ? ["No pairing requests."]
    : requests.flatMap((request) => [
        `${nameOf(request)} (${request.platform}, from ${request.remoteIp ?? "this machine"})`,
        `  Node:     ${request.nodeId}`,
        `  Commands: ${listed(request.commands)}`,
        `  Approve:  chela nodes approve ${request.requestId}`,
      ]);

const pairedLines = (paired: ReadonlyArray<PairedNode>): Lines =>
  paired.length === 0
    ? ["No paired nodes."]
    : table([
        ["NAME", "ID", "PLATFORM", "LAST CONNECTED"],
        ...paired.map((node) => [
          nameOf(node),
          node.nodeId.slice(0, 12),
          node.platform,
          timeOf(node.lastConnectedAtMs),
        ]),
      ]);

const stateOf = ({ connected, approvalState }: NodeView): string =>
  `${connected ? "connected" : "disconnected"}, ${approvalState}`;

const withheldIn = ({ withheldCommands = [] }: NodeView): Lines =>
  withheldCommands.map(({ command, reason, fix }) => `${command} ${reason}. ${fix}`);

export const status = (invocation: Invocation, flags: FilterFlags): Promise<void> =>
  show(
    invocation,
    flags,
    (session) => filtered(session, flags),
    ({ nodes }) =>
      nodes.length === 0
        ? ["No nodes."]
        : table([
            ["NAME", "ID", "PLATFORM", "STATE", "COMMANDS"],
            ...nodes.map((one) => [
              nameOf(one),
              one.nodeId.slice(0, 12),
              one.platform,
              stateOf(one),
              listed(one.commands),
            ]),
          ]),
  );

export const list = (invocation: Invocation, flags: FilterFlags): Promise<void> =>
  show(
    invocation,
    flags,
    async (session) => {
      const { pending, paired } = await session.call<Pairings>("node.pair.list");
      const views = new Map((await filtered(session, flags)).nodes.map((node) => [node.nodeId, node]));
      return {
        pending: pending.filter(({ nodeId }) => views.has(nodeId)),
        paired: paired.flatMap((node) => (views.has(node.nodeId) ? [{ ...node, ...views.get(node.nodeId) }] : [])),
      };
    },
    ({ pending, paired }) => [...requestLines(pending), "", ...pairedLines(paired as ReadonlyArray<PairedNode>)],
  );

export const describe = (invocation: Invocation, flags: NodeFlags): Promise<void> =>
  show(
    invocation,
    flags,
    async (session) => session.call<NodeView>("node.describe", { nodeId: await nodeIdOf(session, flags) }),
    (node) =>
      table([
        ["Name", nameOf(node)],
        ["Id", node.nodeId],
        ["Platform", `${node.platform}, version ${node.version}`],
        ["State", stateOf(node)],
        ["Caps", listed(node.caps)],
        ["Commands", listed(node.commands)],
        ["Tools", listed(node.nodePluginTools?.map(({ name }) => name))],
        ...withheldIn(node).map((line) => ["Withheld", line]),
        ...(node.pendingRequestId
          ? [["Pending", `${listed(node.pendingDeclaredCommands)}: chela nodes approve ${node.pendingRequestId}`]]
          : []),
      ]),
  );

export const invoke = async (invocation: Invocation, flags: InvokeFlags): Promise<void> => {
  const { command, invokeTimeout: timeoutMs, idempotencyKey = crypto.randomUUID(), timeout = 0 } = flags;
  const params = await readJsonArgument("--params", flags.params);
  const ask = async (session: Session): Promise<Invoked> => {
    const call = { nodeId: await nodeIdOf(session, flags), command, params, timeoutMs, idempotencyKey };
    return session.call("node.invoke", call, false, Math.max(timeout, timeoutMs + GRACE_MS));
  };
  return show(invocation, flags, ask, ({ payload }) => [toJson(payload ?? null, 2)]);
};

export const pending = (invocation: Invocation, flags: ClientFlags): Promise<void> =>
  show(invocation, flags, async (session) => (await session.call<Pairings>("node.pair.list")).pending, requestLines);

/** Approval is one gate of two, so it also tells which commands the gateway still does not allow. */
export const approve = (invocation: Invocation, flags: ClientFlags, requestId: string): Promise<void> => {
  let withheld: Lines = [];
  const ask = async (session: Session) => {
    const answer = await session.call<{ node: PairedNode }>("node.pair.approve", { requestId });
    // The approval stands, whether or not this client may read the node.
    withheld = await session.call<NodeView>("node.describe", { nodeId: answer.node.nodeId }).then(withheldIn, () => []);
    return answer;
  };
  return show(invocation, flags, ask, ({ node }) => [
    `Approved ${nameOf(node)} for: ${listed(node.commands)}.`,
    ...withheld.map((line) => `  Withheld: ${line}`),
  ]);
};

export const reject = (invocation: Invocation, flags: ClientFlags, requestId: string): Promise<void> =>
  show(
    invocation,
    flags,
    (session) => session.call("node.pair.reject", { requestId }),
    () => [`Rejected ${requestId}.`],
  );

export const remove = (invocation: Invocation, flags: NodeFlags): Promise<void> =>
  show(
    invocation,
    flags,
    async (session) => session.call<{ nodeId: string }>("node.pair.remove", { nodeId: await nodeIdOf(session, flags) }),
    ({ nodeId }) => [`Removed ${nodeId}.`],
  );

export const rename = (invocation: Invocation, flags: NodeFlags & { readonly name: string }): Promise<void> =>
  show(
    invocation,
    flags,
    async (session) => session.call("node.rename", { nodeId: await nodeIdOf(session, flags), displayName: flags.name }),
    () => [`Renamed it to ${plainLine(flags.name)}.`],
  );
