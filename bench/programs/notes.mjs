// Indexes notes through `memory_search`, which brings the index up to date before it answers. The provider costs next to
// nothing, so the times are the host's own.
import { deepStrictEqual } from "node:assert";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { createHost } from "chela/promise";
import { median } from "../measure/median.mjs";

const DIMENSIONS = 768;
const notes = Number(process.argv[2]);
const home = mkdtempSync(join(tmpdir(), "chela-bench-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));

const section = (title, seed) =>
  `# ${title}\n\n${Array.from({ length: 60 }, (_, index) => `w${(seed * 31 + index * index * 17) % 20_011}`).join(" ")}`;
const write = (index, second = section(`Details ${index}`, index + notes)) => {
  const folder = join(home, "workspace", "memory", String(index % 100));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${index}.md`), `${section(`Note ${index}`, index)}\n\n${second}\n`);
};

const vectorOf = (text) => {
  const vector = new Array(DIMENSIONS).fill(0);
  for (const word of text.split(" ")) vector[(Number(word.slice(1)) || 0) % DIMENSIONS] += 1;
  return vector;
};

const sent = [];
const provider = {
  embed: async (text) => vectorOf(text),
  embedBatch: async (texts) => {
    sent.push(...texts);
    return texts.map(vectorOf);
  },
};
const plugin = {
  entry: {
    id: "bench",
    register: (api) => api.registerEmbeddingProvider({ id: "bench", create: () => ({ provider }) }),
  },
  manifest: { contracts: { embeddingProviders: ["bench"] } },
};

const open = (id) =>
  createHost({ stateDir: home, plugins: [plugin], config: { memory: { search: { provider: id } } } });

/** A search does not wait for ever for vectors, so it is repeated until it has them all. */
const search = async (host, query = "w17 w68 w153") => {
  const began = performance.now();
  for (;;) {
    const { details } = await host.tools.invoke("memory_search", { query });
    if (details.fallback || details.results.length === 0) throw new Error(details.warning ?? "Nothing was found.");
    if (!details.warning) return { ms: performance.now() - began, texts: sent.splice(0), results: details.results };
    await setTimeout(100);
  }
};

const usual = async (host) => {
  const all = [];
  for (let round = 0; round < 7; round++) all.push(await search(host));
  return { ms: median(all.map(({ ms }) => ms)), texts: all.flatMap(({ texts }) => texts) };
};

const measure = async () => {
  for (let index = 0; index < notes; index++) write(index);
  // A file that has only just been written is read again by every search.
  await setTimeout(2_100);
  const steps = [];
  const step = (label, { ms, texts }, expected) => {
    deepStrictEqual(
      typeof expected === "number" ? texts.length : texts,
      expected,
      `${label}: other chunks were embedded`,
    );
    steps.push({ label, ms, embedded: texts.length });
  };

  const plain = await open("none");
  step("The first, by full text", await search(plain), 0);
  step("Later ones, by full text", await usual(plain), 0);
  await plain.close();

  const host = await open("bench");
  step("The first, with vectors", await search(host), notes * 2);
  step("Later ones, with vectors", await usual(host), 0);
  const edited = "# Details\n\nThe zebra has moved.";
  write(0, edited);
  const afterEdit = await search(host, "zebra");
  step("After an edit to one note", afterEdit, [edited]);
  deepStrictEqual(afterEdit.results[0].path, "memory/0/0.md");
  await host.close();

  const restarted = await open("bench");
  step("The first after a restart", await search(restarted), 0);
  await restarted.close();
  return { notes, chunks: notes * 2, dimensions: DIMENSIONS, steps };
};

process.on("message", async () => process.send(await measure()));
process.send({});
await once(process, "disconnect");
process.exit();
