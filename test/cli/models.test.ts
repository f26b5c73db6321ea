import { expect, it } from "vitest";
import { user } from "../support/cli.js";

it("sets the model, lists a waiting plugin's models, and tells which key is missing", async () => {
  const acme = {
    source: `export default (api) => api.registerProvider({ id: "acme", label: "Acme", auth: [], envVars: ["ACME_KEY"] });`,
    manifest: {
      activation: { onStartup: false },
      providers: ["acme"],
      modelSupport: { modelPrefixes: ["a-"] },
      modelCatalog: {
        providers: { acme: { baseUrl: "https://acme.invalid", models: [{ id: "a-1" }, { id: "a-2" }] } },
      },
    },
  };
  const { chela: run } = user({ acme });
  expect((await run("models set a-2")).stdout).toContain("acme/a-2");
  expect(JSON.parse((await run("models list --json", { env: { ACME_KEY: "k" } })).stdout)).toMatchObject({
    count: 2,
    models: [{ key: "acme/a-2", input: "text", available: true, tags: ["default"] }, { key: "acme/a-1" }],
  });
  expect(await run("models status --check")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("models auth login --provider acme"),
  });
  await run("models set acne/a-2");
  const mistyped = await run("models --json --check");
  expect(mistyped.code).toBe(1);
  expect(JSON.parse(mistyped.stdout)).toMatchObject({
    ...{ configPath: expect.any(String), agentDir: expect.any(String), defaultModel: "acne/a-2" },
    ...{ imageModel: null, imageFallbacks: [], allowed: [] },
    auth: { missingProvidersInUse: [], modelRouteIssues: [{ provider: "acne", code: "model_unknown" }] },
  });
});
