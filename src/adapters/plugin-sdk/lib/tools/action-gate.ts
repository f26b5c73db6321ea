export type ActionGate<Actions> = (action: keyof Actions, defaultValue?: boolean) => boolean;

/** Asks a config block of switches whether an action is on. One that it does not mention is on, unless told. */
export const createActionGate =
  <Actions extends Record<string, boolean | undefined>>(actions: Actions | undefined): ActionGate<Actions> =>
  (action, defaultValue = true) =>
    actions?.[action] === undefined ? defaultValue : actions[action] !== false;
