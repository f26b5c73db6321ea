import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { echoTool, startHost } from "../support/host.js";

export const TOKEN = "the-gateway-token";

/** A client on `node:http`, since `fetch` will not send some of the headers that are tried. */
export const clientOf = (url: string) => {
  /** Starts a request. The test writes its body. */
  const open = (method: string, path: string, headers = {}) => {
    const outgoing = request(url + path, { method, headers, agent: false });
    const answer = once(outgoing, "response").then(async ([incoming]) => {
      const body = await text(incoming);
      const json = body && incoming.headers["content-type"]?.includes("json") ? JSON.parse(body) : undefined;
      return { status: incoming.statusCode, headers: incoming.headers, body, json };
    });
    return { outgoing, answer };
  };
  const send = (method: string, path: string, headers = {}, body?: string | Buffer) => {
    const { outgoing, answer } = open(method, path, headers);
    outgoing.end(body);
    return answer;
  };
  const invoke = (body: unknown, headers: object = bearer(TOKEN)) =>
    send("POST", "/tools/invoke", headers, Buffer.from(typeof body === "string" ? body : JSON.stringify(body)));
  return { open, send, invoke };
};

export const bearer = (secret: string) => ({ authorization: `Bearer ${secret}` });

/** A host with an `echo` tool, on a free loopback port. */
export const serve = async (options: any = {}, gateway: any = { token: TOKEN }) => {
  const host = await startHost({ ...options, tools: [echoTool("echo"), ...(options.tools ?? [])] });
  const { url, port } = await host.listen({ port: 0, ...gateway });
  return { host, url, port, ...clientOf(url) };
};

/** A tool that runs until the test finishes it. `began` gives its abort signal. */
export const slowTool = () => {
  let begin;
  let finish;
  const began = new Promise<AbortSignal>((resolve) => {
    begin = resolve;
  });
  const result = new Promise((resolve) => {
    finish = resolve;
  });
  const execute = (_id, _params, signal) => {
    begin(signal);
    return result;
  };
  return { tool: echoTool("slow", { execute }), began, finish };
};

export const aborted = async (signal: AbortSignal) => {
  if (!signal.aborted) await once(signal, "abort");
  return signal.aborted;
};
