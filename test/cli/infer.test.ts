import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { user } from "../support/cli.js";

const source = `export default (api) => {
  api.registerSpeechProvider({ id: "v", label: "V", isConfigured: () => true,
    synthesize: async ({ text, providerOverrides }) => ({ audioBuffer: Buffer.from(providerOverrides.voiceId + text), outputFormat: "mp3", fileExtension: ".mp3" }) });
  api.registerMediaUnderstandingProvider({ id: "v", capabilities: ["audio"], transcribeAudio: async ({ buffer }) => ({ text: "Heard " + buffer }) });
  api.registerImageGenerationProvider({ id: "v", defaultModel: "m", capabilities: {},
    generateImage: async ({ count }) => ({ images: Array(count).fill({ buffer: Buffer.from("GIF89a"), mimeType: "image/gif" }) }) });
  api.registerWebSearchProvider({ id: "v", envVars: ["SEARCH_KEY"], createTool: () => null });
}`;

const env = { V_KEY: "v-0123456789" };
const withProviders = () =>
  user({ v: { source, manifest: { setup: { providers: [{ id: "v", envVars: ["V_KEY"] }] } } } });

it("speaks into a file, and transcribes it", async () => {
  const { chela } = withProviders();
  const spoken = await chela("infer tts convert --text Hi --voice low --output out/hi --json");
  expect(spoken.json).toMatchObject({ ok: true, capability: "tts.convert", transport: "local", provider: "v" });
  expect(spoken.json.outputs[0].path).toMatch(/out\/hi\.mp3$/);
  expect(await chela("capability audio transcribe --file out/hi.mp3", { env })).toMatchObject({
    code: 0,
    stdout: "Heard lowHi\n",
  });
});

it("numbers the images that it makes, and tells of a hint that was ignored", async () => {
  const { chela, home } = withProviders();
  const { json } = await chela("infer image generate --prompt Dot --count 2 --quality low --output dot.gif --json", {
    env,
  });
  expect(json).toMatchObject({
    model: "m",
    ignoredOverrides: [{ key: "quality" }],
    outputs: [{ size: 6 }, { size: 6 }],
  });
  expect(readFileSync(join(home, "dot-2.gif"), "utf8")).toBe("GIF89a");
});

it("says which variable supplies a missing key", async () => {
  const { code, json } = await withProviders().chela("infer web search --query tea --json");
  expect(code).toBe(1);
  expect(json.error).toMatchObject({ code: "capability_unconfigured", message: expect.stringContaining("SEARCH_KEY") });
});
