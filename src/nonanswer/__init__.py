"""Did they answer the question?"""
