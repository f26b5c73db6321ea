import { buildAccountScopedDmSecurityPolicy } from "../access/dm-security.js";
import type { ChannelSecurityContext, ChannelSecurityDmPolicy } from "../types/channel.js";

type AllowFrom = Array<string | number> | null | undefined;

export type DmSecurityOptions<Account> = Omit<
  Parameters<typeof buildAccountScopedDmSecurityPolicy>[0],
  "cfg" | "accountId" | "fallbackAccountId" | "policy" | "allowFrom"
> & {
  resolvePolicy: (account: Account) => string | null | undefined;
  resolveAllowFrom: (account: Account) => AllowFrom;
  /** What it gives wins over the two above. */
  resolveAccess?: (context: ChannelSecurityContext<Account>) => { dmPolicy?: string | null; allowFrom?: AllowFrom };
  resolveFallbackAccountId?: (account: Account) => string | null | undefined;
};

/** For `security.resolveDmPolicy`. */
export const createScopedDmSecurityResolver =
  <Account extends { accountId?: string | null }>(options: DmSecurityOptions<Account>) =>
  ({ cfg, accountId, account }: ChannelSecurityContext<Account>): ChannelSecurityDmPolicy => {
    const access = options.resolveAccess?.({ cfg, accountId, account });
    return buildAccountScopedDmSecurityPolicy({
      ...options,
      cfg,
      accountId,
      fallbackAccountId: options.resolveFallbackAccountId?.(account) ?? account.accountId,
      policy: access?.dmPolicy ?? options.resolvePolicy(account),
      allowFrom: access?.allowFrom ?? options.resolveAllowFrom(account) ?? [],
    });
  };
