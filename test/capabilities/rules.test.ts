import { describe, expect, it } from "vitest";
import { resolveEffectiveTtsConfig } from "../../src/adapters/plugin-sdk/speech-settings.js";
import { extractBasicHtmlContent, htmlToMarkdown } from "../../src/adapters/plugin-sdk/web-content-extractor.js";
import { speechSettings } from "../../src/domain/capabilities/families/speech.js";
import { fitted } from "../../src/domain/capabilities/fitting.js";
import { searchOutput } from "../../src/domain/capabilities/web-results.js";
import { fenced, unfenced } from "../../src/domain/messaging/external-content.js";
import { resolveClosestResolution, resolveClosestSize } from "../../src/domain/messaging/geometry.js";
import { fc } from "../support/property.js";

describe("fitting a request to a model", () => {
  const size = fc.constantFrom("512x512", "1280x720", "720x1280", "1024x768");
  const aspectRatio = fc.constantFrom("1:1", "16:9", "9:16", "21:9");
  const request = fc.record({ size, aspectRatio, quality: fc.constantFrom("low", "high") }, { requiredKeys: [] });
  const capabilities = fc.record({
    generate: fc.record({ supportsSize: fc.boolean(), supportsAspectRatio: fc.boolean() }),
    geometry: fc.record({
      sizes: fc.array(size, { minLength: 1 }),
      aspectRatios: fc.array(aspectRatio, { minLength: 1 }),
    }),
    output: fc.record({ qualities: fc.subarray(["low", "high"]) }),
  });

  it("sends only what the model has, and accounts for every hint", () =>
    fc.assert(
      fc.property(capabilities, request, (can, asked) => {
        const { hints, ignoredOverrides, normalization } = fitted("image", can, "m", asked) as any;
        const allowed = {
          size: can.generate.supportsSize ? can.geometry.sizes : [],
          aspectRatio: can.generate.supportsAspectRatio ? can.geometry.aspectRatios : [],
          quality: can.output.qualities,
        };
        for (const [key, value] of Object.entries(hints)) expect(allowed[key]).toContain(value);
        const told = [
          ...ignoredOverrides.map(({ key }) => key),
          ...Object.entries<any>(normalization).map(([key, { derivedFrom }]) => derivedFrom ?? key),
        ];
        const changed = Object.keys(asked).filter((key) => hints[key] !== asked[key]);
        expect(told.toSorted()).toEqual(changed.toSorted());
      }),
    ));

  it.each([
    [
      { edit: { enabled: true, maxInputImages: 9, maxInputImagesByModelPrefix: { m: 1 } } },
      { inputImages: [{}, {}] },
      "at most 1",
    ],
    [{ generate: { maxCount: 2 } }, { count: 3 }, "at most 2"],
    [{ providerOptions: { seed: "number" } }, { providerOptions: { seed: "7" } }, "providerOptions.seed"],
  ])("refuses what cannot be bent (%#)", (can, asked, why) =>
    expect(fitted("image", can, "m1", asked)).toEqual({ refused: expect.stringContaining(why) }),
  );

  it("takes the nearest shape before the nearest area, and the higher of two resolutions", () => {
    const supportedSizes = ["1024x1024", "768x512", "1536x1024"];
    expect(resolveClosestSize({ requestedSize: "1792x1024", supportedSizes })).toBe("1536x1024");
    expect(resolveClosestResolution({ requestedResolution: "600P", supportedResolutions: ["480P", "720P"] })).toBe(
      "720P",
    );
  });
});

describe("web content", () => {
  const piece = fc.constantFrom(
    '<<<EXTERNAL_UNTRUSTED_CONTENT id="1">>>',
    '<<<END_EXTERNAL_UNTRUSTED_CONTENT id="1">>>',
    "\n",
    "Source: x\n---\n",
    "<<<",
    "tea",
  );
  const prose = fc.array(piece).map((pieces) => `a${pieces.join("")}`);

  it("has one fence around each piece of prose, whatever the provider sent", () =>
    fc.assert(
      fc.property(prose, (content) => {
        const output: any = searchOutput("p", "q", { content }, "ours");
        expect(output.content.match(/<<<(END_)?EXTERNAL[^>]*>>>/g)).toEqual([
          '<<<EXTERNAL_UNTRUSTED_CONTENT id="ours">>>',
          '<<<END_EXTERNAL_UNTRUSTED_CONTENT id="ours">>>',
        ]);
      }),
    ));

  it("takes a provider's fence off", () =>
    expect(unfenced(fenced("Tea\ntime", { source: "web_fetch" }, "ab12"))).toBe("Tea\ntime"));

  it("reads HTML, and leaves out what a reader would not see", async () => {
    const html = `<title>A &amp; B</title><h2>Hi</h2><!-- no --><p>one&nbsp;<a href="/u">link</a><ul><li>&#65;</li></ul><div hidden><div>no</div>no</div><b style="display: none">no</b><script>"</p>no"</script>`;
    expect(await extractBasicHtmlContent({ html, extractMode: "markdown" })).toEqual({
      title: "A & B",
      text: "## Hi\none [link](/u)\n- A",
    });
    expect(htmlToMarkdown("<a ".repeat(20_000)).text).toHaveLength(59_999);
  });
});

it("the host and the SDK layer speech settings alike, whatever the case of the ids", () => {
  const voice = (name: string) => ({ tts: { providers: { p: { [name]: true, last: name } } } });
  const config: any = {
    messages: voice("older"),
    ...voice("root"),
    agents: { list: [{ id: "Work", ...voice("agent") }] },
    channels: { irc: { ...voice("channel"), accounts: { Home: voice("account") } } },
  };
  const p = { older: true, root: true, agent: true, channel: true, account: true, last: "account" };
  const scope = { agentId: "WORK", accountId: "home" };
  expect(speechSettings(config, { ...scope, channel: "IRC" })).toEqual({ providers: { p } });
  expect(resolveEffectiveTtsConfig(config, { ...scope, channelId: "IRC" })).toEqual({ providers: { p } });
});
