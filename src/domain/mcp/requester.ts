import { isText } from "../data.js";
import type { Caller } from "../tools/call.js";

/** All that a resolver is told. */
export interface Requester {
  readonly requesterSenderId: string;
  readonly agentAccountId?: string;
  readonly messageChannel?: string;
}

/** Nobody for a call that came over the network, whatever it says of itself. */
export const requesterOf = (caller: Caller): Requester | undefined => {
  const { requesterSenderId, agentAccountId, messageChannel, overGateway } = caller;
  if (overGateway || !isText(requesterSenderId)) return undefined;
  return { requesterSenderId, ...(agentAccountId && { agentAccountId }), ...(messageChannel && { messageChannel }) };
};

/** The same id on another channel or account is another person. */
export const requesterKey = ({ requesterSenderId, agentAccountId, messageChannel }: Requester): string =>
  JSON.stringify([messageChannel, agentAccountId, requesterSenderId]);
