import type { VNode } from "preact";
import { Screen } from "../../parts/layout.js";

export const ChannelsScreen = (): VNode => <Screen title="Channels" />;
