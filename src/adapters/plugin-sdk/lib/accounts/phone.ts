/** A plus and the digits, without a prefix such as `whatsapp:`. Empty if there are no digits. */
export const normalizeE164 = (number: string): string => {
  const digits = number.replace(/^[a-z][a-z\d-]*:/i, "").replace(/\D/g, "");
  return digits && `+${digits}`;
};
