/** What differs between the kinds of project. Ids are plain by now, and any other text goes in as a JSON string. */

export interface Identity {
  readonly id: string;
  readonly name: string;
}

export interface Kind {
  readonly description: string;
  /** Beside the fields that say who it is. */
  readonly manifest: object;
  /** Whether `plugins build` makes the manifest. */
  readonly isGenerated: boolean;
  readonly dependencies: ReadonlyArray<string>;
  readonly entry: string;
  readonly tests: string;
}

const identityLines = ({ id, name }: Identity, description: string): string =>
  Object.entries({ id, name, description })
    .map(([key, text]) => `  ${key}: ${JSON.stringify(text)},`)
    .join("\n");

const tool = (identity: Identity): Kind => {
  const description = "Greets people by name";
  const toolName = `greet_${identity.id.replaceAll("-", "_")}`;
  const greeting = { type: "string", description: "The word to greet with." };
  return {
    description,
    manifest: {
      contracts: { tools: [toolName] },
      configSchema: { type: "object", properties: { greeting }, additionalProperties: false },
    },
    isGenerated: true,
    dependencies: ["typebox"],
    entry: `import { defineToolPlugin } from "openclaw/plugin-sdk/tool-plugin";
import { Type } from "typebox";

export default defineToolPlugin({
${identityLines(identity, description)}
  configSchema: Type.Object(
    { greeting: Type.Optional(Type.String({ description: "${greeting.description}" })) },
    { additionalProperties: false },
  ),
  tools: (tool) => [
    tool({
      name: "${toolName}",
      label: "Greet",
      description: "Makes a greeting for a person.",
      parameters: Type.Object(
        { name: Type.Optional(Type.String({ description: "Whom to greet." })) },
        { additionalProperties: false },
      ),
      outputSchema: Type.Object({ text: Type.String() }),
      execute: ({ name = "world" }, { greeting = "Hello" }) => ({ text: \`\${greeting}, \${name}!\` }),
    }),
  ],
});
`,
    tests: `test("greets by name", async () => {
  const host = await open();
  const result = await host.tools.invoke("${toolName}", { name: "Ada" });
  expect(result.details).toEqual({ text: "Hello, Ada!" });
});

test("takes its greeting from the config", async () => {
  const host = await open({ pluginConfig: { greeting: "Welcome" } });
  const result = await host.tools.invoke("${toolName}", {});
  expect(result.details).toEqual({ text: "Welcome, world!" });
});

test("refuses arguments that it does not know", async () => {
  const host = await open();
  const call = host.tools.invoke("${toolName}", { nmae: "Ada" });
  await expect(call).rejects.toMatchObject({ code: "tool_arguments_invalid" });
});

// These run the tools on inputs made from their schemas. Once a tool has side effects, list only the safe ones.
for (const { name, run } of pluginContracts(plugin, { exercise: true })) test(name, run);
`,
  };
};

const feature = (identity: Identity): Kind => {
  const description = "Counts tool calls";
  return {
    description,
    manifest: { configSchema: { type: "object", properties: {}, additionalProperties: false } },
    isGenerated: false,
    dependencies: [],
    entry: `import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";

export default definePluginEntry({
${identityLines(identity, description)}
  register(api) {
    let calls = 0;

    api.on("after_tool_call", () => {
      calls += 1;
    });

    api.registerCommand({
      name: "tally",
      description: "Says how many tool calls there have been",
      handler: () => ({ text: \`Tool calls so far: \${calls}\` }),
    });

    api.registerHttpRoute({
      path: "/tally",
      auth: "gateway",
      handler: (_request, response) => {
        response.setHeader("Content-Type", "application/json");
        response.end(JSON.stringify({ calls }));
        return true;
      },
    });
  },
});
`,
    tests: `test("counts tool calls, and tells them in chat", async () => {
  const host = await open();
  await host.hooks.run("after_tool_call", { toolName: "search", params: {} }, { toolName: "search" });
  expect((await host.chat.send("/tally")).text).toBe("Tool calls so far: 1");
});

test("serves the count, to callers who sign in", async () => {
  const host = await open();
  expect((await host.fetch("/tally")).status).toBe(401);
  expect(await (await host.fetch("/tally", { signIn: true })).json()).toEqual({ calls: 0 });
});

for (const { name, run } of pluginContracts(plugin)) test(name, run);
`,
  };
};

const provider = (identity: Identity): Kind => {
  const description = "Adds a provider of OpenAI-compatible models";
  const { id, name } = identity;
  const words = id.toUpperCase().replaceAll("-", "_");
  // A variable's name cannot start with a digit.
  const envVar = `${words.replace(/^\d/, "PROVIDER_$&")}_API_KEY`;
  const [label, optionKey, flag] = [`${name} API key`, `${words.toLowerCase()}ApiKey`, `--${id}-api-key`];
  const choice = { provider: id, method: "api-key", choiceId: `${id}-api-key`, choiceLabel: label };
  return {
    description,
    manifest: {
      activation: { onStartup: false },
      providers: [id],
      setup: { providers: [{ id, envVars: [envVar] }] },
      providerAuthChoices: [{ ...choice, optionKey, cliFlag: flag }],
      configSchema: { type: "object", properties: {}, additionalProperties: false },
    },
    isGenerated: false,
    dependencies: [],
    entry: `import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";
import { createProviderApiKeyAuthMethod } from "openclaw/plugin-sdk/provider-auth";

// Put your service's address and models here. Prices are for a million tokens.
const service = {
  baseUrl: "https://api.example.com/v1",
  api: "openai-completions" as const,
  models: [
    {
      id: "example-chat",
      name: "Example Chat",
      reasoning: false,
      input: ["text" as const],
      cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
      contextWindow: 128_000,
      maxTokens: 8192,
    },
  ],
};

export default definePluginEntry({
${identityLines(identity, description)}
  register(api) {
    api.registerProvider({
      id: "${id}",
      label: ${JSON.stringify(name)},
      envVars: ["${envVar}"],
      auth: [
        createProviderApiKeyAuthMethod({
          providerId: "${id}",
          methodId: "api-key",
          label: ${JSON.stringify(label)},
          promptMessage: ${JSON.stringify(`Enter your ${label}`)},
          optionKey: "${optionKey}",
          flagName: "${flag}",
          envVar: "${envVar}",
          defaultModel: "${id}/example-chat",
        }),
      ],
      staticCatalog: { order: "simple", run: async () => ({ provider: service }) },
      catalog: {
        order: "simple",
        run: async (ctx) => {
          const { apiKey } = ctx.resolveProviderApiKey("${id}");
          return apiKey ? { provider: { ...service, apiKey } } : null;
        },
      },
    });
  },
});
`,
    tests: `const config = { agents: { defaults: { model: "${id}/example-chat" } } };
const env = { ${envVar}: "a-key-for-tests" };

test("lists its model", async () => {
  const host = await open({ env });
  const listed = await host.call("models.list", { provider: "${id}" });
  expect(listed).toMatchObject({ models: [{ id: "example-chat", name: "Example Chat" }] });
});

// The model's answer is scripted, so no request leaves the machine.
test("serves a turn", async () => {
  const host = await open({ config, env, model: ["Hello."] });
  expect((await host.chat.send("Hi")).text).toBe("Hello.");
});

test("says which variable holds its key", async () => {
  const host = await open({ config, log: () => {} });
  await expect(host.chat.send("Hi")).rejects.toMatchObject({ fix: expect.stringContaining("${envVar}") });
});

for (const { name, run } of pluginContracts(plugin)) test(name, run);
`,
  };
};

export const kinds: Readonly<Record<"tool" | "provider" | "feature", (identity: Identity) => Kind>> = {
  tool,
  provider,
  feature,
};
