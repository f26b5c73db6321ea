import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";
import { jsonResult } from "openclaw/plugin-sdk/tool-results";

const DAY_MS = 24 * 60 * 60_000;

export default definePluginEntry({
  id: "notes",
  name: "Notes",
  description: "Keeps notes for some days, and reminds the model of them",
  register(api) {
    const { keepDays } = api.pluginConfig as { keepDays: number };
    const store = () => api.runtime.state.openKeyedStore<string>({ namespace: "notes", maxEntries: 100 });
    const all = async () => (await store().entries()).map(({ value }) => value);

    api.registerTool({
      name: "note_add",
      label: "Add a note",
      description: "Keeps a note.",
      parameters: { type: "object", required: ["text"], properties: { text: { type: "string", maxLength: 200 } } },
      execute: async (_id, params) => {
        await store().register(crypto.randomUUID(), (params as { text: string }).text, { ttlMs: keepDays * DAY_MS });
        return jsonResult({ count: (await all()).length });
      },
    });

    api.on("before_prompt_build", async () => ({ appendSystemContext: `Notes: ${(await all()).join("; ")}` }));
    api.on("before_tool_call", ({ toolName, params }) =>
      toolName === "note_add" && /password/i.test(String(params.text))
        ? { block: true, blockReason: "Notes are not for passwords." }
        : undefined,
    );

    api.registerCommand({
      name: "notes",
      description: "Lists the notes",
      handler: async () => ({ text: (await all()).join("\n") || "No notes." }),
    });
    api.registerGatewayMethod("notes.list", async ({ respond }) => respond(true, await all()), {
      scope: "operator.read",
    });
    api.registerHttpRoute({
      path: "/notes",
      auth: "gateway",
      handler: async (_request, response) => {
        response.setHeader("content-type", "application/json").end(JSON.stringify(await all()));
      },
    });
  },
});
