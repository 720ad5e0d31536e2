export const PERSON = /^[UW][A-Z0-9]{8,14}$/;
export const PERSON_OR_CHANNEL = /^[UWCGD][A-Z0-9]{8,14}$/;
export const CHANNEL_NAME = /^#[\p{L}\p{M}\p{N}_.·・-]{1,80}$/u;
