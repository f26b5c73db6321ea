import { cpSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { nodePorts } from "../../src/adapters/presets/node.js";
import { PackageStore } from "../../src/services/ports/package-store.js";
import { refusal } from "../support/host.js";
import { writeFiles } from "../support/scratch.js";
import { folder, local, operator, said } from "./support.js";

describe("installs.json", () => {
  it.each([
    ["a newer format", '{ "version": 2, "plugins": {} }', "Upgrade Chela."],
    ["half a file", '{ "version": 1, "plug', "Restore"],
    [
      "a folder outside the store",
      JSON.stringify({ version: 1, kept: [], plugins: [{ id: "a", source: "path", installedAt: "", folder: ".." }] }),
      "Restore",
    ],
  ])("is refused untouched with %s, and no folder is removed", async (_name, text, fix) => {
    const me = operator();
    await me.install(local(folder("lab")));
    writeFiles(me.stateDir, { "installs.json": text });
    const before = me.everything();
    for (const attempt of [() => me.install(local(folder("next"))), () => me.uninstall(["lab"]), me.host]) {
      expect(await refusal(attempt())).toMatchObject({
        code: "install_records_invalid",
        fix: expect.stringContaining(fix),
      });
    }
    expect(me.everything()).toEqual(before);
  });

  it("changes with the config, at whichever point a commit is cut off", async () => {
    const me = operator();
    await me.install(local(folder("lab")));
    const [early, late] = [operator(), operator()];
    const freeze = ({ stateDir }) =>
      cpSync(me.stateDir, stateDir, { recursive: true, filter: (path) => !path.endsWith(".claims") });
    const write = Effect.sync(() => {
      freeze(early);
      me.configure({});
      freeze(late);
    });
    await Effect.flatMap(PackageStore, ({ open }) => open(() => {})).pipe(
      Effect.flatMap(({ commit }) =>
        commit({ plugins: [], kept: [] }, { file: join(me.stateDir, "chela.json5"), write }),
      ),
      Effect.scoped,
      Effect.provide(nodePorts({ env: { HOME: me.home } })),
      Effect.runPromise,
    );

    for (const [copy, left] of [
      [early, ["lab"]],
      [late, []],
    ] as const) {
      writeFiles(copy.stateDir, { "installs.json": copy.read("installs.json")?.replaceAll(me.home, copy.home) });
      const host = await copy.host();
      expect((await host.tools.list()).map(({ name }) => name)).toEqual(left);
      await copy.install(local(folder("next")));
      expect(copy.records().map(({ id }) => id)).toEqual([...left, "next"]);
      expect(copy.folders()).toHaveLength(left.length + 1);
    }
  });
});

describe("changes at the same time", () => {
  it("all count, and of two for one id only one does", async () => {
    const me = operator();
    const ids = ["a", "b", "c", "d", "d"];
    const outcomes = await Promise.allSettled(ids.map((id) => me.install(local(folder(id)))));
    expect(outcomes.flatMap((outcome: any) => outcome.reason?.code ?? [])).toEqual(["install_exists"]);
    expect(
      me
        .records()
        .map(({ id }) => id)
        .sort(),
    ).toEqual(["a", "b", "c", "d"]);
    expect(Object.keys(me.config().plugins.entries).sort()).toEqual(["a", "b", "c", "d"]);
  });

  it("leave a running host the files of a plugin that it has not loaded yet", async () => {
    const me = operator();
    await me.install(local(folder("lab", { manifest: { activation: { onStartup: false } } })));
    const host = await me.host();
    await me.uninstall(["lab"]);
    expect(await said(host, "lab")).toBe("1.0.0");
    await host.close();
    expect(me.folders()).toEqual([]);
  });
});
