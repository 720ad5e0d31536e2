export const FORMATS = ["playbook", "skill", "actions"] as const;
export type Format = (typeof FORMATS)[number];
