export interface CommandAuthorizer {
  configured: boolean;
  allowed: boolean;
}

export type CommandGatingModeWhenAccessGroupsOff = "allow" | "deny" | "configured";

interface Gating {
  useAccessGroups: boolean;
  modeWhenAccessGroupsOff?: CommandGatingModeWhenAccessGroupsOff;
}

type Authorizers = Gating & { authorizers: ReadonlyArray<CommandAuthorizer> };

export const resolveCommandAuthorizedFromAuthorizers = (params: Authorizers): boolean => {
  const lists = params.authorizers.filter(({ configured }) => configured);
  const isListed = lists.some(({ allowed }) => allowed);
  if (params.useAccessGroups) return isListed;
  const mode = params.modeWhenAccessGroupsOff ?? "allow";
  return mode === "allow" || (mode === "configured" && (isListed || lists.length === 0));
};

export const resolveControlCommandGate = (
  params: Authorizers & { allowTextCommands: boolean; hasControlCommand: boolean },
) => {
  const commandAuthorized = resolveCommandAuthorizedFromAuthorizers(params);
  return { commandAuthorized, shouldBlock: params.allowTextCommands && params.hasControlCommand && !commandAuthorized };
};

export const resolveDualTextControlCommandGate = (
  params: Gating & Record<`${"primary" | "secondary"}${"Configured" | "Allowed"}` | "hasControlCommand", boolean>,
) =>
  resolveControlCommandGate({
    ...params,
    allowTextCommands: true,
    authorizers: [
      { configured: params.primaryConfigured, allowed: params.primaryAllowed },
      { configured: params.secondaryConfigured, allowed: params.secondaryAllowed },
    ],
  });
