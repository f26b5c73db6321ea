import { loadPlugin } from "chela/testing";
import { test } from "vitest";
import { folder } from "../exercise.mjs";

test("fails with an error that the host never sees", async () => {
  const load = await loadPlugin(folder, "full");
  const [boom] = load.registrations("registerTool").find(([{ name }]) => name === "boom");
  await boom.execute("call", {});
});
