import type { Dispatcher } from "undici";

type Fetch = (url: string, init?: RequestInit) => Promise<Response>;

/** By its file, since under the bare name Bun gives a stand-in whose agents do nothing. */
export const loadUndici = (): Promise<typeof import("undici")> => import("undici/index.js");

/** undici has classes of its own for bodies and responses, and the caller knows only the runtime's. */
export const throughUndici: Fetch = async (url, init = {}) => {
  const { dispatcher, signal, redirect } = init;
  const { method, headers, body } = new Request(url, init);
  // As bytes, a body is sent with its length.
  const isStream = Symbol.asyncIterator in Object(init.body);
  const answer = await (await loadUndici()).fetch(url, {
    method,
    headers: [...headers],
    body: body && !isStream ? await new Response(body).arrayBuffer() : body,
    duplex: "half",
    dispatcher: dispatcher as Dispatcher | undefined,
    signal,
    redirect,
  });
  const { status, statusText } = answer;
  const response = new Response(answer.body, { status, statusText, headers: [...answer.headers] });
  return Object.defineProperty(response, "url", { value: answer.url });
};

/** `given`, unless it is Bun's own `fetch`, the only one with `preconnect`. That ignores `dispatcher`, and so would pin no address. */
export const dispatchingFetch = (given: Fetch): Fetch =>
  "preconnect" in given && String(given).includes("[native code]") ? throughUndici : given;
