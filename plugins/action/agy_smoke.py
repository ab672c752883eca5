# Copyright (c) devfleet.antigravity maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

"""Runs agy_smoke, so that the role can rescue a lost connection."""

from __future__ import annotations

from ..plugin_utils._rollout.action import RescuableAction


class ActionModule(RescuableAction):
    pass
