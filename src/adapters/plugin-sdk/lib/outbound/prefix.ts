import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { type ChannelScope, identityField, messageSetting } from "./identity.js";

export interface ReplyPrefixContext {
  model?: string;
  modelFull?: string;
  provider?: string;
  thinkingLevel?: string;
  identityName?: string;
}

export interface ReplyPrefixOptions {
  responsePrefix?: string;
  responsePrefixContextProvider: () => ReplyPrefixContext;
  onModelSelected: (selected: { provider: string; model: string; thinkLevel?: string | undefined }) => void;
}

export type ReplyPrefixContextBundle = ReplyPrefixOptions & { prefixContext: ReplyPrefixContext };

export type ReplyPrefixParams = ChannelScope & { cfg: OpenClawConfig; agentId: string };

const VARIABLES = new Map<string, keyof ReplyPrefixContext>([
  ["model", "model"],
  ["modelfull", "modelFull"],
  ["provider", "provider"],
  ["thinkinglevel", "thinkingLevel"],
  ["think", "thinkingLevel"],
  ["identity.name", "identityName"],
  ["identityname", "identityName"],
]);

/** A variable that is unknown, or has no value yet, stays as it is written. */
export const resolveResponsePrefixTemplate = (
  template: string | undefined,
  context: ReplyPrefixContext,
): string | undefined =>
  (template || undefined)?.replace(/\{([a-z.]+)\}/gi, (written, name: string) => {
    const member = VARIABLES.get(name.toLowerCase());
    return (member && context[member]) ?? written;
  });

export const resolveResponsePrefix = (cfg: OpenClawConfig, agentId: string, scope: ChannelScope = {}) => {
  const prefix = messageSetting(cfg, scope, "responsePrefix");
  if (prefix !== "auto") return prefix;
  const name = identityField(cfg, agentId, "name");
  return name && `[${name}]`;
};

const shortName = (model: string): string => model.slice(model.lastIndexOf("/") + 1).replace(/-(\d{8}|latest)$/, "");

/** The context is one object, which is filled in when the turn's model is known. */
export const createReplyPrefixContext = ({ cfg, agentId, ...scope }: ReplyPrefixParams): ReplyPrefixContextBundle => {
  const prefixContext: ReplyPrefixContext = { identityName: identityField(cfg, agentId, "name") };
  return {
    prefixContext,
    responsePrefix: resolveResponsePrefix(cfg, agentId, scope),
    responsePrefixContextProvider: () => prefixContext,
    onModelSelected: ({ provider, model, thinkLevel = "off" }) => {
      const modelFull = `${provider}/${model}`;
      Object.assign(prefixContext, { provider, model: shortName(model), modelFull, thinkingLevel: thinkLevel });
    },
  };
};

export const createReplyPrefixOptions = (params: ReplyPrefixParams): ReplyPrefixOptions => {
  const { prefixContext: _context, ...options } = createReplyPrefixContext(params);
  return options;
};
