import {
  definePluginEntry,
  type ProviderAuthContext,
  type ProviderAuthResult,
  type ProviderResolveDynamicModelContext,
  type ProviderRuntimeModel,
  type ProviderWrapStreamFnContext,
} from "openclaw/plugin-sdk/plugin-entry";

const signIn = async (ctx: ProviderAuthContext): Promise<ProviderAuthResult> => {
  const key = await ctx.prompter.text({ message: "Your key" });
  return { profiles: [{ profileId: "acme:default", credential: { type: "api_key", provider: "acme", key } }] };
};

const afterKnown = (ctx: ProviderResolveDynamicModelContext): ProviderRuntimeModel | undefined => {
  const known = ctx.modelRegistry.find("acme", "m1");
  return known && { ...known, id: ctx.modelId };
};

const versioned = ({ streamFn }: ProviderWrapStreamFnContext): ProviderWrapStreamFnContext["streamFn"] =>
  streamFn && ((model, context, options) => streamFn(model, context, { ...options, headers: { "x-version": "2" } }));

export default definePluginEntry({
  id: "acme",
  name: "Acme",
  description: "A provider with typed hooks",
  register(api) {
    api.registerProvider({
      id: "acme",
      label: "Acme",
      auth: [{ id: "key", label: "Key", kind: "api_key", run: signIn }],
      resolveDynamicModel: afterKnown,
      wrapStreamFn: versioned,
      normalizeModelId: (ctx) => ctx.modelId.trim(),
    });
  },
});
