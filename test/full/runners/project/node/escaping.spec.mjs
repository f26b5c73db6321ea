import { test } from "node:test";
import { loadPlugin } from "chela/testing";
import { folder } from "../exercise.mjs";

test("fails with an error that the host never sees", async () => {
  const load = await loadPlugin(folder, "full");
  const [boom] = load.registrations("registerTool").find(([{ name }]) => name === "boom");
  await boom.execute("call", {});
});
