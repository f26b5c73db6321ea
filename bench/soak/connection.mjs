import WebSocket from "ws";

/** Longer than any fault, so a call that outlasts it has hung. */
const ANSWER_LIMIT_MS = 45_000;

const LOST = { outcome: "lost" };

/** An operator's socket, in OpenClaw's protocol, or nothing if it is not let in. Calls give an outcome, and never reject. */
export const connect = async (port, token, onEvent) => {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/`);
  const waiting = new Map();
  let serial = 0;
  const isOpen = () => socket.readyState === WebSocket.OPEN;
  const call = (method, params) =>
    new Promise((resolve) => {
      if (!isOpen()) return resolve(LOST);
      const id = String(++serial);
      const timer = setTimeout(() => settle({ outcome: "hung" }), ANSWER_LIMIT_MS);
      const settle = (outcome) => {
        clearTimeout(timer);
        waiting.delete(id);
        resolve(outcome);
      };
      waiting.set(id, settle);
      socket.send(JSON.stringify({ type: "req", id, method, params }));
    });

  socket.on("error", () => {});
  socket.on("close", () => {
    for (const settle of waiting.values()) settle(LOST);
  });
  socket.on("message", (data) => {
    const { type, id, ok, event, payload, error } = JSON.parse(data);
    if (type === "event") onEvent(event, payload);
    else if (ok) waiting.get(id)?.({ outcome: "ok", answer: payload });
    else {
      const code = error.details?.problem?.code ?? error.code;
      waiting.get(id)?.({
        outcome: "refused",
        code: code === "method_refused" ? error.code : code,
        why: error.message,
      });
    }
  });

  await new Promise((resolve) => socket.once("message", resolve).once("close", resolve));
  const client = { id: "gateway-client", mode: "backend", version: "1", platform: "linux" };
  const hello = { minProtocol: 4, maxProtocol: 4, role: "operator", scopes: ["operator.admin"], client };
  if ((await call("connect", { ...hello, auth: { token } })).outcome === "ok") return { call, isOpen };
  socket.terminate();
};

/** The same outcomes, for a request over HTTP. With a body it is a POST. */
export const request = async (port, token, path, body) => {
  try {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      headers: { authorization: `Bearer ${token}`, connection: "close" },
      signal: AbortSignal.timeout(ANSWER_LIMIT_MS),
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    const text = await response.text();
    return response.ok
      ? { outcome: "ok", answer: text }
      : { outcome: "refused", code: `http_${response.status}`, why: text };
  } catch ({ name }) {
    return name === "TimeoutError" ? { outcome: "hung" } : LOST;
  }
};
