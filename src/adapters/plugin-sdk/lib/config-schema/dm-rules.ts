/** For a zod schema's `superRefine`: a direct-message policy and its allow-list must agree. */
import { getIn } from "../../../../domain/data.js";
import { normalizeStringEntries } from "../coerce/lists.js";

type Path = Array<string | number>;

/** As much of zod's context as is used, so that any version's fits. */
interface Refinement {
  addIssue(issue: { code: "custom"; path: Path; message: string }): void;
}

interface Access {
  policy?: string | undefined;
  allowFrom?: Array<string | number> | undefined;
  ctx: Refinement;
}

type Rule = (params: Access & { path: Path; message: string }) => void;

/** Letting everyone in has to be said twice: by the policy, and by a `*`. */
export const requireOpenAllowFrom: Rule = ({ policy, allowFrom, ctx, path, message }) => {
  if (policy === "open" && !normalizeStringEntries(allowFrom).includes("*"))
    ctx.addIssue({ code: "custom", path, message });
};

/** An empty allow-list would drop every message. */
export const requireAllowlistAllowFrom: Rule = ({ policy, allowFrom, ctx, path, message }) => {
  if (policy === "allowlist" && normalizeStringEntries(allowFrom).length === 0)
    ctx.addIssue({ code: "custom", path, message });
};

const lacksWildcard = (channel: string) => `must hold "*" where ${channel}'s dmPolicy is "open"`;

export const requireChannelOpenAllowFrom = (params: Access & { channel: string; requireOpenAllowFrom: Rule }): void => {
  const { channel, policy, allowFrom, ctx } = params;
  params.requireOpenAllowFrom({ policy, allowFrom, ctx, path: ["allowFrom"], message: lacksWildcard(channel) });
};

interface DmFields {
  dmPolicy?: string | undefined;
  allowFrom?: Array<string | number> | undefined;
}

/** Both rules, for the root, or for one account with what it inherits. */
export const refineChannelDmPolicy = (params: {
  channelId: string;
  value: DmFields & { accounts?: Record<string, DmFields | undefined> | undefined };
  accountId?: string;
  ctx: Refinement;
}): void => {
  const { channelId, value, accountId, ctx } = params;
  const under = accountId === undefined ? [] : ["accounts", accountId];
  const own = getIn(value, under) as DmFields | undefined;
  if (!own) return;
  const access = {
    policy: own.dmPolicy ?? value.dmPolicy,
    allowFrom: own.allowFrom ?? value.allowFrom,
    ctx,
    path: [...under, "allowFrom"],
  };
  requireOpenAllowFrom({ ...access, message: lacksWildcard(channelId) });
  requireAllowlistAllowFrom({ ...access, message: `must name a sender where ${channelId}'s dmPolicy is "allowlist"` });
};
