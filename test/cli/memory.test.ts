import { join } from "node:path";
import { expect, it } from "vitest";
import { user } from "../support/cli.js";
import { writeFiles } from "../support/scratch.js";

const vectors = {
  manifest: { activation: { onStartup: false }, contracts: { embeddingProviders: ["near"] } },
  source: `const embed = async (text) => (/car|automobile/.test(text) ? [1, 0] : [0, 1]);
    const provider = { model: "m", embed, embedBatch: (texts) => Promise.all(texts.map(embed)) };
    export default (api) => api.registerEmbeddingProvider({ id: "near", create: () => ({ provider }) });`,
};

it("indexes and searches notes with another plugin's provider", async () => {
  const { home, chela } = user({ vectors }, { memory: { search: { provider: "near" } } });
  const write = (files) => writeFiles(join(home, ".chela", "workspace"), files);
  write({ "car.md": "My car is \u001b[31mred.", "dog.md": "The dog barks." });
  expect(await chela("memory index")).toMatchObject({
    stdout: "Indexed 2 files for main: 2 chunks, 2 embedded.\n",
    stderr: "",
  });
  write({ "dog.md": "The dog sleeps." });
  expect((await chela("memory status --json")).json).toMatchObject([
    { agentId: "main", status: { provider: "near", files: 2, dirty: true, custom: { pending: 1 } } },
  ]);
  expect((await chela("memory search automobile")).stdout).toBe("0.700 car.md:1-1\nMy car is red.\n");
  expect(await chela("memory search x --agent nobody")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('error: There is no agent "nobody"'),
  });
});

it("lists the memory plugin only once it is asked for", async () => {
  const { chela } = user();
  expect((await chela("plugins list --json")).json.plugins).toEqual([]);
  expect((await chela("memory search zebra --json")).json).toMatchObject({ results: [] });
  expect((await chela("plugins enable memory-core")).code).toBe(0);
  expect((await chela("plugins list --json")).json.plugins).toMatchObject([
    { id: "memory-core", origin: "bundled", enabled: true },
  ]);
});
