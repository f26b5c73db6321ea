import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Type } from "typebox";
import { expect, it } from "vitest";
import {
  createUnionActionGate,
  imageResultFromFile,
  optionalPositiveIntegerSchema,
  resolveReactionMessageId,
} from "../../../src/adapters/plugin-sdk/channel-actions.js";
import {
  attachErrorDiagnostic,
  formatErrorMessage,
  formatErrorMessageForDisplay,
} from "../../../src/adapters/plugin-sdk/error-runtime.js";
import {
  runChannelProbe,
  sliceUtf16Safe,
  truncateUtf8Prefix,
} from "../../../src/adapters/plugin-sdk/text-utility-runtime.js";
import { extractToolSend } from "../../../src/adapters/plugin-sdk/tool-send.js";
import { scratch } from "../../support/scratch.js";

it("finds where an action sends, and which message it reacts to", () => {
  expect(extractToolSend({ action: "sendMessage", to: "x", threadId: 3 })).toEqual({ to: "x", threadId: "3" });
  expect(extractToolSend({ action: "react", to: "x" })).toBeNull();
  const toolContext = { currentMessageId: 1 };
  expect([{ message_id: 2 }, {}].map((args) => resolveReactionMessageId({ args, toolContext }))).toEqual(["2", 1]);
});

it("allows an action that any account allows, and none without accounts", () => {
  expect([[false, true], []].map((accounts) => createUnionActionGate(accounts, (open) => () => open)("react"))).toEqual(
    [true, false],
  );
});

it("makes schemas that typebox takes as optional", () => {
  const schema = Type.Object({ count: optionalPositiveIntegerSchema({ maximum: 3 }) });
  expect(JSON.parse(JSON.stringify(schema))).toEqual({
    type: "object",
    properties: { count: { type: "integer", minimum: 1, maximum: 3 } },
  });
});

it("shows the model an image, but no other file and no large one", async () => {
  const path = join(scratch(), "a.gif");
  writeFileSync(path, "GIF89a");
  expect((await imageResultFromFile({ label: "l", path })).content).toEqual([
    { type: "image", data: btoa("GIF89a"), mimeType: "image/gif" },
  ]);
  await expect(imageResultFromFile({ label: "l", path, imageSanitization: { maxBytes: 5 } })).rejects.toThrow(
    "5 bytes",
  );
  writeFileSync(path, "a password");
  await expect(imageResultFromFile({ label: "l", path })).rejects.toThrow("is not a PNG");
});

it("keeps a diagnostic for the terminal alone", () => {
  const error = attachErrorDiagnostic(new Error("a"), "note");
  expect([formatErrorMessage(error), formatErrorMessageForDisplay(error)]).toEqual(["a", "a\nnote"]);
});

it("makes a result of a failed probe", async () => {
  const result = await runChannelProbe<object>(
    1000,
    () => Promise.reject("down"),
    (error) => ({ error }),
  );
  expect(result).toEqual({ error: "down", elapsedMs: expect.any(Number) });
});

it("slices between characters", () => {
  expect([sliceUtf16Safe("a😀b", 2), sliceUtf16Safe("a😀b", 0, 2), truncateUtf8Prefix("a😀b", 4)]).toEqual([
    "b",
    "a",
    "a",
  ]);
});
