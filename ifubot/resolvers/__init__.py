"""Resolvers: functions of a Case that propose an answer or decline."""
