# One decision of the gate, in a result. The verdicts are those of Decision.

string verdict
string model_verdict
string reason
Ground[] grounds
string summary
string[] findings
