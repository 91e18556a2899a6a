"""The fault drill: a simulated robot that can be made to fail, the faults, and the judge of each reaction."""
