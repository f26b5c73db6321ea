import * as Either from "effect/Either";
import { identityIn } from "../../src/adapters/nodes/identity.js";
import { connect, dial, gateway, TOKEN } from "../protocol/support.js";
import { scratch } from "../support/scratch.js";

export const newKey = () => Either.getOrThrow(identityIn(scratch()));

/** A socket that has signed in as a node, and does only what the test makes it do. */
export const fakeNode = async (
  gw,
  {
    key = newKey(),
    commands = ["lab.echo"],
    platform = "linux",
    displayName = "Box",
    token = TOKEN,
    ...more
  }: any = {},
) => {
  const socket = await dial(gw.ws);
  const { nonce, ts: signedAt } = (await socket.event("connect.challenge")).payload;
  const signed = [
    "v2",
    key.deviceId,
    "node-host",
    "node",
    "node",
    more.scopes?.join(",") ?? "",
    signedAt,
    token,
    nonce,
  ];
  const hello = await socket.call("connect", {
    ...{ minProtocol: 4, maxProtocol: 4, role: "node", commands, auth: { token }, ...more },
    client: { id: "node-host", mode: "node", version: "1", platform, displayName },
    device: { id: key.deviceId, publicKey: key.publicKey, signature: key.sign(signed.join("|")), signedAt, nonce },
  });
  const nodeId = key.deviceId;
  const asked = async () => (await socket.event("node.invoke.request")).payload;
  const reply = ({ id }, payload: unknown = {}) =>
    socket.call("node.invoke.result", { id, nodeId, ok: true, payloadJSON: JSON.stringify(payload) });
  /** Answers the next call, and gives it. */
  const answer = async (payload?: unknown) => {
    const request = await asked();
    await reply(request, payload);
    return request;
  };
  /** Once this has come back, all that the gateway sent before it has arrived. */
  const sync = () => socket.call("health");
  const publish = (...tools: any[]) => socket.call("node.pluginTools.update", { tools });
  return { ...socket, key, nodeId, hello, asked, reply, answer, sync, publish };
};

export const allowing = (...allow: string[]) => ({ gateway: { nodes: { commands: { allow } } } });

/** A gateway and its admin. By default it allows `lab.echo`. */
export const fleet = async (options: any = {}) => {
  const gw = await gateway({ config: allowing("lab.echo"), ...options });
  const admin = await connect(gw);
  const pending = async () => (await admin.call("node.pair.list")).payload.pending;
  const approve = async ({ nodeId }) => {
    const { requestId } = (await pending()).find((request) => request.nodeId === nodeId);
    return admin.call("node.pair.approve", { requestId });
  };
  const paired = async (given?: any) => {
    const node = await fakeNode(gw, given);
    await approve(node);
    return node;
  };
  const invoke = ({ nodeId }, command = "lab.echo", more = {}) =>
    admin.call("node.invoke", { nodeId, command, ...more });
  const describe = async ({ nodeId }) => (await admin.call("node.describe", { nodeId })).payload;
  return { ...gw, admin, pending, approve, paired, invoke, describe };
};

export const codeOf = (response) => response.error?.details?.problem?.code;

export const descriptor = (name = "lab_echo", more = {}) => ({
  pluginId: "lab",
  name,
  description: "Echoes",
  command: "lab.echo",
  ...more,
});
