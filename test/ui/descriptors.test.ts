import { expect, it } from "vitest";
import { inline } from "../support/host.js";
import { hostWith } from "../support/kit.js";

it("accepts a link reader's descriptor as inactive", async () => {
  const descriptor = { id: "notes", label: "Notes", surface: "link-reader", linkReader: { hosts: ["notes.example"] } };
  const host = await hostWith({ plugins: [inline("notes", (api) => api.registerControlUiDescriptor(descriptor))] });
  expect(await host.diagnostics()).toMatchObject([
    { code: "registration_inactive", message: expect.stringContaining("no link readers") },
  ]);
});
