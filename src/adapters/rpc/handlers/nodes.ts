import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { jsonCopy } from "../../../domain/gateway/methods.js";
import { noSuchNode } from "../../../domain/nodes/errors.js";
import { type NodeEngine, type NodeFailure, Nodes } from "../../../services/nodes/nodes.js";
import type { NodeOperations } from "../groups/nodes.js";
import type { Handlers } from "../handler.js";

type NodeHandlers = Handlers<typeof NodeOperations>;

export const nodeHandlers: Effect.Effect<NodeHandlers, never, Nodes> = Effect.map(Nodes, ({ engine }): NodeHandlers => {
  const using = <A>(use: (nodes: NodeEngine) => Effect.Effect<A, NodeFailure>) =>
    Effect.map(Effect.flatMap(engine, use), (answer) => jsonCopy(answer) as A);
  const listed = using(({ list }) => Effect.all({ ts: Clock.currentTimeMillis, nodes: list }));
  return {
    "node.list": () => listed,
    "node.describe": ({ nodeId }) =>
      Effect.flatMap(listed, ({ ts, nodes }) => {
        const node = nodes.find((one) => one.nodeId === nodeId);
        return node ? Effect.succeed({ ts, ...node }) : noSuchNode(nodeId);
      }),
    "node.invoke": (call, { connId, connect: { scopes } }) =>
      Effect.flatMap(engine, ({ invoke }) => invoke({ ...call, command: call.command.trim() }, { connId, scopes })),
    "node.pair.list": () => using(({ pairings }) => pairings),
    "node.pair.approve": ({ requestId }, { connect }) =>
      using(({ approve }) => Effect.map(approve(requestId, connect.scopes), (node) => ({ requestId, node }))),
    "node.pair.reject": ({ requestId }) =>
      using(({ reject }) => Effect.map(reject(requestId), (nodeId) => ({ requestId, nodeId }))),
    "node.pair.remove": ({ nodeId }) => using(({ remove }) => Effect.as(remove(nodeId), { nodeId })),
    "node.rename": ({ nodeId, displayName }) =>
      using(({ rename }) => Effect.as(rename(nodeId, displayName.trim()), { nodeId, displayName: displayName.trim() })),
  };
});
