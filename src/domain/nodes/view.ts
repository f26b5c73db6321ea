import * as Either from "effect/Either";
import type { NodeToolDescriptor } from "../contract/nodes.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { granted, type NodeRecord, type Profile, type Surface } from "./pairing.js";
import type { Objection } from "./policy.js";

/** A row of `node.list`. */
export interface NodeView extends Profile, Surface {
  readonly nodeId: string;
  /** `commands` has those that are declared, approved and allowed. These lack only the last. */
  readonly withheldCommands: ReadonlyArray<Objection & { readonly command: string }>;
  readonly nodePluginTools: ReadonlyArray<NodeToolDescriptor>;
  readonly approvalState: "approved" | "pending-approval" | "pending-reapproval" | "unapproved";
  readonly pendingRequestId?: string | undefined;
  readonly pendingDeclaredCaps?: ReadonlyArray<string> | undefined;
  readonly pendingDeclaredCommands?: ReadonlyArray<string> | undefined;
  readonly paired: boolean;
  readonly connected: boolean;
  readonly connectedAtMs?: number | undefined;
  readonly lastConnectedAtMs: number;
  readonly approvedAtMs?: number | undefined;
}

interface Presence {
  readonly declared: Surface;
  readonly connectedAtMs: number;
  readonly tools: ReadonlyArray<NodeToolDescriptor>;
}

const stateOf = ({ approved, pending }: NodeRecord): NodeView["approvalState"] => {
  if (pending) return approved ? "pending-reapproval" : "pending-approval";
  return approved ? "approved" : "unapproved";
};

/** A node that is away is shown with all that it was approved for. */
export const viewOf = (
  record: NodeRecord,
  presence: Presence | undefined,
  objectionTo: (command: string, platform: string) => Objection | undefined,
): NodeView => {
  const { nodeId, profile, label, approved, pending, lastConnectedAtMs } = record;
  const declared = presence?.declared ?? approved ?? pending ?? { platform: "unknown", caps: [], commands: [] };
  const { platform, caps, commands: offered } = granted(declared, approved);
  const judged = offered.map((command) => ({ command, objection: objectionTo(command, platform) }));
  const commands = judged.flatMap(({ command, objection }) => (objection ? [] : [command]));
  return {
    nodeId,
    ...profile,
    displayName: label ?? profile.displayName,
    platform,
    caps,
    commands,
    withheldCommands: judged.flatMap(({ command, objection }) => (objection ? [{ command, ...objection }] : [])),
    nodePluginTools: presence?.tools.filter(({ command }) => commands.includes(command)) ?? [],
    approvalState: stateOf(record),
    pendingRequestId: pending?.requestId,
    pendingDeclaredCaps: pending?.caps,
    pendingDeclaredCommands: pending?.commands,
    paired: approved !== undefined,
    connected: presence !== undefined,
    connectedAtMs: presence?.connectedAtMs,
    lastConnectedAtMs,
    approvedAtMs: approved?.approvedAtMs,
  };
};

const MIN_PREFIX = 6;

type Findable = Pick<NodeView, "nodeId" | "connected"> & Partial<Pick<NodeView, "displayName" | "remoteIp" | "paired">>;

/** By id, address, name or the start of an id, in that order. Of several, the paired count first, and then the connected. */
export const findNode = <Node extends Findable>(
  nodes: ReadonlyArray<Node>,
  query: string,
): Either.Either<Node, Problem> => {
  const wanted = query.trim().toLowerCase();
  const tests: ReadonlyArray<(node: Node) => boolean> = [
    ({ nodeId }) => nodeId === wanted,
    ({ remoteIp }) => remoteIp === wanted,
    ({ displayName }) => displayName?.trim().toLowerCase() === wanted,
    ({ nodeId }) => wanted.length >= MIN_PREFIX && nodeId.startsWith(wanted),
  ];
  const prefer = (among: ReadonlyArray<Node>, key: "paired" | "connected"): ReadonlyArray<Node> =>
    among.some((node) => node[key]) ? among.filter((node) => node[key]) : among;
  const matching = tests.map((test) => nodes.filter(test)).find((found) => found.length > 0) ?? [];
  const [first, ...others] = prefer(prefer(matching, "paired"), "connected");
  if (first && others.length === 0) return Either.right(first);
  return Either.left({
    code: "node_not_found",
    message: `${first ? "Several nodes match" : "No node matches"} ${JSON.stringify(query.slice(0, 200))}.`,
    fix: 'Give an id from "chela nodes status".',
  });
};
