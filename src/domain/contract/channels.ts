import type { Awaitable, JsonSchemaObject, Open, OpenClawConfig, Untyped } from "./values.js";

export interface ChannelConfigSchema {
  schema: JsonSchemaObject;
  uiHints?: Record<string, Open>;
  runtime?: { safeParse(value: unknown): { success: true; data: unknown } | { success: false; issues: Open[] } };
}

export type ChannelPlugin<Account = Untyped> = Open<{
  id: string;
  meta: Open<{ id: string; label: string; selectionLabel: string; docsPath: string; blurb: string }>;
  capabilities: Open<{ chatTypes: string[] }>;
  config: Open<{
    listAccountIds(config: OpenClawConfig): string[];
    resolveAccount(config: OpenClawConfig, accountId?: string | null): Account;
  }>;
  configSchema?: ChannelConfigSchema;
}>;

export interface InteractiveHandler {
  channel: string;
  namespace: string;
  handler(context: Open): Awaitable<{ handled?: boolean; submitText?: string } | void>;
}

export interface ChannelApi {
  registerChannel(registration: ChannelPlugin | { plugin: ChannelPlugin }): void;
  registerInteractiveHandler(registration: InteractiveHandler): void;
  registerHostedMediaResolver(resolver: (mediaUrl: string) => Awaitable<string | null | undefined>): void;
  onConversationBindingResolved(
    handler: (event: Open<{ status: "approved" | "denied"; decision: string; request: Open }>) => Awaitable<void>,
  ): void;
}
