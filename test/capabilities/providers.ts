import { startHost } from "../support/host.js";
import { entry, testHost } from "../support/kit.js";

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

export const MP3 = Buffer.from("ID3 and some sound");

/** A host with one plugin that registers `providers`, by method. `runtime` is that plugin's. A `real` one lets plugins wait, and calls the config's models. */
export const hostOf = async (
  providers: Record<string, any[]>,
  { beside = [], manifest = {}, real = false, ...options }: any = {},
) => {
  let runtime: any;
  const plugin = entry((api) => {
    runtime = api.runtime;
    for (const [method, list] of Object.entries(providers)) for (const provider of list) api[method](provider);
  });
  const plugins = [{ entry: plugin, manifest }, ...beside];
  const host = await (real ? startHost({ plugins, ...options }) : testHost(plugins, options));
  const toolNames = async () => (await host.tools.list()).map(({ name }) => name);
  return { host, runtime, toolNames };
};

/** Its key is `<ID>_KEY`, or `key` in the plugin's config. */
export const webProvider = (id: string, execute: (args: any, context: any) => unknown, more = {}) => ({
  id,
  label: id,
  envVars: [`${id.toUpperCase()}_KEY`],
  credentialPath: `plugins.entries.p.config.${id}.key`,
  createTool: (made) => ({
    description: `Asks ${id}`,
    parameters: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
    execute: (args, context) => execute(args, { ...made, ...context }),
  }),
  ...more,
});

export const speechProvider = (id: string, more = {}) => ({
  id,
  label: id,
  isConfigured: ({ providerConfig }) => !!providerConfig.apiKey,
  synthesize: async () => ({ audioBuffer: MP3, outputFormat: "mp3", fileExtension: ".mp3", voiceCompatible: true }),
  ...more,
});
