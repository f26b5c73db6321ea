import type { ResultOf } from "chela/rpc";

type Registered = ResultOf<"plugins.uiDescriptors">;
type Descriptor = Registered["descriptors"][number];
export type ListedAction = Registered["sessionActions"][number];

/** These surfaces show no actions, so they take none. */
const WITHOUT_ACTIONS = ["tab", "widget", "link-reader"];

/** The action that has the descriptor's id. Failing that, all of its plugin's that no other descriptor names so. */
export const actionsFor = (descriptor: Descriptor, all: Registered): ReadonlyArray<ListedAction> => {
  const ofPlugin = ({ pluginId }: { readonly pluginId: string }): boolean => pluginId === descriptor.pluginId;
  const actions = all.sessionActions.filter(ofPlugin);
  const named = actions.find(({ id }) => id === descriptor.id);
  const cards = all.descriptors.filter((one) => ofPlugin(one) && !WITHOUT_ACTIONS.includes(one.surface ?? ""));
  const taken = new Set(cards.map(({ id }) => id));
  return named ? [named] : actions.filter(({ id }) => !taken.has(id));
};
