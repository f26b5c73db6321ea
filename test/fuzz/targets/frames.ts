import * as fc from "effect/FastCheck";
import { describe, expect } from "vitest";
import { HostOperations } from "../../../src/adapters/rpc/groups/all.js";
import { Frames } from "../../../src/domain/nodes/frames.js";
import { InvokeProgress, InvokeResult, NodeEvent } from "../../../src/domain/nodes/wire.js";
import { bearer } from "../../http/support.js";
import { allowing, descriptor, fakeNode, fleet } from "../../nodes/support.js";
import { connect, connectParams, dial, lab, TOKEN } from "../../protocol/support.js";
import { echoTool } from "../../support/host.js";
import { expectProblem, fuzz } from "../harness.js";
import { data, deepJson, mutatedData, mutatedText, oneOf, shapedLike } from "../inputs.js";

/** These would fetch packages, run a job that may post somewhere, or stop the gateway, as they are meant to. */
const LEFT_OUT = /^plugins\.(install|update)$|^cron\.run$|^gateway\.(restart|suspend\.prepare)/;
/** These wait for a person or the clock, and may answer a second time. */
const WAITING = /^agent|^plugin\.approval\.(request|wait)/;

const callsOf = (schemas: ReadonlyArray<readonly [string, any]>) =>
  fc.oneof(
    ...schemas.map(([method, { ast }]) => {
      const params = shapedLike(ast);
      return fc.record({ method: fc.constant(method), params: fc.oneof(params, params, mutatedData(params)) });
    }),
  );

const calls = fc.oneof(
  {
    weight: 9,
    arbitrary: callsOf(
      [...HostOperations.requests]
        .filter(([name]) => !LEFT_OUT.test(name))
        .map(([name, { payloadSchema }]) => [name, payloadSchema]),
    ),
  },
  fc.record({ method: oneOf("lab.echo", "__proto__", "connect", "call"), params: fc.oneof(data, oneOf("DEEP")) }),
);

/** Mostly whole frames, so that handlers are reached. Each has `ID` where its id goes. */
const framesOf = (valid: fc.Arbitrary<unknown>) => {
  const text = valid.map((frame) => JSON.stringify(frame));
  const broken = fc.oneof(
    mutatedData(valid).map((frame) => JSON.stringify(frame)),
    mutatedText(text),
  );
  return fc
    .tuple(fc.oneof({ weight: 4, arbitrary: text }, broken), deepJson)
    .map(([frame, deep]) => frame.replace(/(\\?")DEEP\1/, (_all, quote) => (quote === '"' ? deep : "1")));
};
const burstsOf = (valid: fc.Arbitrary<unknown>) => fc.array(framesOf(valid), { minLength: 1, maxLength: 4 });
const request = (call: object) => ({ type: "req", id: "ID", ...call });

/** A real gateway, and the check that it still serves and has logged no defect and no secret. */
const start = async () => {
  const gw = await fleet({
    config: allowing("lab.echo"),
    tools: [echoTool("lab")],
    plugins: [lab({ "lab.echo": ({ params, respond }) => respond(true, params) })],
  });
  const expectWell = async (client) => {
    client.socket.terminate();
    expect((await gw.admin.call("health")).ok).toBe(true);
    gw.admin.frames.length = 0;
    const logs = gw.logs.splice(0);
    expect(logs.filter(({ message }) => /\n\s+at /.test(message))).toEqual([]);
    expect(JSON.stringify([logs, client.frames])).not.toContain(TOKEN);
  };
  return { ...gw, expectWell };
};

const parsed = (frame: string) => {
  try {
    return JSON.parse(frame) ?? {};
  } catch {
    return {};
  }
};

/** Sends frames under the ids 1, 2, ..., and waits until each has an answer or the socket has closed. */
const exchange = async (client, frames: string[], idOf: (answer: any) => unknown) => {
  const sent = frames.map((frame, index) => frame.replace('"ID"', `"${index + 1}"`));
  const ids = sent.flatMap((frame, index) => {
    const { id, method, tag, _tag = "Request" } = parsed(frame);
    return id === `${index + 1}` &&
      _tag === "Request" &&
      !WAITING.test([method, tag].find((name) => typeof name === "string"))
      ? [id]
      : [];
  });
  const answersTo = (id: string) => client.frames.filter((frame) => idOf(frame) === id);
  const answered = new Promise<void>((resolve) => {
    const look = () => ids.every((id) => answersTo(id).length > 0) && resolve();
    client.socket.on("message", look);
    look();
  });
  for (const frame of sent) client.send(frame);
  await Promise.race([answered, client.closed]);
  // A second answer would come before the pong.
  const pong = new Promise((resolve) => client.socket.once("pong", resolve).ping());
  const ending = await Promise.race([pong, client.closed]);
  expect([undefined, 1002, 1007, 1008, 1009]).toContain(ending.code);
  for (const id of ids) expect(answersTo(id).length).toBeLessThan(2);
};

const expectRefusals = ({ frames }) => {
  for (const { error } of frames.filter(({ ok }) => ok === false)) {
    expectProblem({ message: error.message, ...error.details.problem });
    expect(error.details.problem.code).not.toBe("method_failed");
  }
};

describe("frames", () => {
  const device = { id: "a", publicKey: "BEGIN", signature: "a", signedAt: 0, nonce: "a" };
  const greetings = oneOf(
    {},
    { auth: { token: "wrong" } },
    { auth: { password: TOKEN } },
    { role: "node", device },
    { permissions: "DEEP" },
  );
  fuzz("before sign-in, only a frame with the secret gets anywhere", {
    cost: 8,
    inputs: fc.tuple(
      framesOf(mutatedData(greetings.map(connectParams)).map((params) => request({ method: "connect", params }))),
      fc.boolean(),
    ),
    start: async () => {
      const gw = await start();
      return async ([frame, asBytes]) => {
        const client = await dial(gw.ws);
        await client.event("connect.challenge");
        client.socket.send(frame, { binary: asBytes });
        await exchange(client, [JSON.stringify(request({ method: "health" }))], ({ id }) => id);
        if (!frame.includes(`"${TOKEN}`)) expect(client.frames.filter(({ ok }) => ok !== false)).toEqual([]);
        expectRefusals(client);
        await gw.expectWell(client);
      };
    },
  });

  fuzz("an operator's are each answered once, with a result or a coded refusal", {
    cost: 8,
    inputs: burstsOf(calls.map(request)),
    start: async () => {
      const gw = await start();
      return async (frames) => {
        const client = await connect(gw);
        await exchange(client, frames, ({ id }) => id);
        expectRefusals(client);
        await gw.expectWell(client);
      };
    },
  });

  const messages = fc.oneof(
    {
      weight: 9,
      arbitrary: calls.map(({ method, params }) => ({ _tag: "Request", id: "ID", tag: method, payload: params })),
    },
    fc.record({ _tag: oneOf("Ack", "Interrupt", "Ping", "Eof"), requestId: oneOf("0", "9", "x") }),
  );
  fuzz("so are those of /rpc, and none ends in a defect", {
    cost: 8,
    inputs: burstsOf(messages),
    start: async () => {
      const gw = await start();
      return async (frames) => {
        const client = await dial(`${gw.ws}/rpc`, { headers: bearer(TOKEN) });
        await exchange(client, frames, ({ requestId }) => requestId);
        for (const { _tag, exit } of client.frames) {
          expect(["Exit", "Pong"]).toContain(_tag);
          if (exit?._tag !== "Failure") continue;
          expect(exit.cause).toMatchObject({ _tag: "Fail" });
          expectProblem(exit.cause.error);
        }
        await gw.expectWell(client);
      };
    },
  });

  const ofNodes = fc.oneof(
    callsOf([
      ["node.invoke.result", InvokeResult],
      ["node.invoke.progress", InvokeProgress],
      ["node.event", NodeEvent],
    ]),
    mutatedData(oneOf<unknown>({ tools: [descriptor("lab_echo", { parameters: { type: "object" } })] })).map(
      (params) => ({ method: "node.pluginTools.update", params }),
    ),
  );
  fuzz("so are a node's, and whatever result it gives reaches the caller", {
    cost: 8,
    inputs: fc.tuple(
      burstsOf(ofNodes.map(request)),
      fc.oneof(deepJson, mutatedText(data.map((value) => JSON.stringify(value)))),
    ),
    start: async () => {
      const gw = await start();
      const { key } = await gw.paired();
      return async ([frames, payloadJSON]) => {
        const node = await fakeNode(gw, { key });
        const invoked = gw.invoke(node);
        const { id } = await node.asked();
        await node.call("node.invoke.result", { id, nodeId: node.nodeId, ok: true, payloadJSON });
        expect((await invoked).payload.payloadJSON).toBe(payloadJSON || null);
        await exchange(
          node,
          frames.map((frame) => frame.replace(/"nodeId":"\w+"/, `"nodeId":"${node.nodeId}"`)),
          ({ id }) => id,
        );
        expectRefusals(node);
        await gw.expectWell(node);
      };
    },
  });

  const fragments = [0, 1].map((index) => ({ v: 1, kind: "data", message: 0, index, last: index === 1, data: "AQID" }));
  fuzz("a node's binary message arrives whole, or fails once with a code", {
    inputs: mutatedData(fc.constant(fragments)),
    start: () => (frames) => {
      const [got, faults]: any[][] = [[], []];
      const end = new Frames({ write: async () => {}, onFault: (fault) => faults.push(fault) });
      end.listen((message) => void got.push(Buffer.from(message)));
      for (const frame of frames) end.receive(JSON.stringify(frame));
      faults.forEach(expectProblem);
      expect(faults.length).toBeLessThan(2);
      const parts = frames.filter((frame) => frame?.kind === "data");
      const whole = parts.slice(0, parts.findIndex(({ last }) => last === true) + 1);
      if (got.length === 0) return expect(faults.length > 0 || whole.length === 0).toBe(true);
      expect(whole.map(({ index }) => index)).toEqual([...whole.keys()]);
      expect(got).toEqual([Buffer.concat(whole.map(({ data }) => Buffer.from(data, "base64")))]);
    },
  });
});
