from annotate.models.accounts import ApiToken, Invitation, SignInAttempt, SignInRevocation
from annotate.models.job import Job
from annotate.models.preferences import Preferences
from annotate.models.submissions import FormSubmission

__all__ = ["ApiToken", "FormSubmission", "Invitation", "Job", "Preferences", "SignInAttempt", "SignInRevocation"]
