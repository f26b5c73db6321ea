import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { inline } from "../support/host.js";
import { hostWith } from "../support/kit.js";
import { scratch } from "../support/scratch.js";

const TOPICS = [/\b(car|automobile)\b/i, /\b(dog|puppy)\b/i, /\b(tea|drink)\b/i];

/** Texts on one topic point the same way, whatever their words. */
export const vectorOf = (text: string) => {
  const vector = TOPICS.map((topic) => Number(topic.test(text)));
  return [...vector, Number(!vector.some(Boolean))];
};

/** A plugin with the provider `fake`. `sent` has the texts of each `embedBatch`, and `made` the options of each `create`. */
export const fakeProvider = ({ provider = {}, runtime = undefined, adapter = {}, manifest = {} }: any = {}) => {
  const [sent, made]: [string[][], any[]] = [[], []];
  const create = (options) => {
    made.push(options);
    const embedBatch = async (texts) => sent.push(texts) && texts.map(vectorOf);
    const embed = async (text) => vectorOf(text);
    return { provider: { id: "fake", model: options.model, embed, embedBatch, ...provider }, runtime };
  };
  const register = (api) => api.registerEmbeddingProvider({ id: "fake", defaultModel: "small", create, ...adapter });
  const plugin = inline("vectors", register, { contracts: { embeddingProviders: ["fake"] }, ...manifest });
  return { plugin, sent, made };
};

/** A test host whose default agent has these files. */
export const notesHost = async (files: any, { search, config = {}, ...options }: any = {}) => {
  const workspace = scratch(files);
  const configOf = (settings) => ({
    ...config,
    agents: { ...config.agents, defaults: { workspace, ...config.agents?.defaults } },
    ...(settings && { memory: { search: settings } }),
  });
  const host = await hostWith({ ...options, config: configOf(search) });
  const call = async (name, args, caller) => (await host.tools.invoke(name, args, caller)).details;
  const find = (query, more = {}, caller = {}) => call("memory_search", { query, ...more }, caller);
  return {
    host,
    workspace,
    configOf,
    find,
    paths: async (query, more = {}, caller = {}) => (await find(query, more, caller)).results.map(({ path }) => path),
    get: (path, more = {}, caller = {}) => call("memory_get", { path, ...more }, caller),
  };
};

/** An endpoint of OpenAI's kind, which lists its vectors last first. `answer` may give `[status, body]` in its place. */
export const embeddingServer = async (answer: (request: any) => any = () => undefined) => {
  const requests: any[] = [];
  const server = createServer(async (incoming, response) => {
    const text = String(await buffer(incoming));
    const request = { url: incoming.url, headers: incoming.headers, text, body: text[0] === "{" && JSON.parse(text) };
    requests.push(request);
    const [status, body] = answer(request) ?? [
      200,
      { data: request.body.input.map((each, index) => ({ index, embedding: vectorOf(each) })).reverse() },
    ];
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { baseUrl: `http://127.0.0.1:${(server.address() as any).port}/v1`, requests };
};
